// Reads and filters texels, by the rules in the appendix on texture fetching of CUDA's programming
// guide. All threads usually have the same texture, so the tests of its descriptor are uniform.
#pragma once

#include "TextureLayout.h"
#include "api/Textures.h"

// The analysis knows that all threads read the same value from one address in global memory.
#define __LW_GLOBAL(T, address) ((T __attribute__((address_space(1))) *)(address))
#define __LW_TEXTURE(field) (__LW_GLOBAL(const __lwTexture, texture)->field)

// A texel as a kernel's type `T` has it.
template <class T> struct __lwTexel {
  typedef typename __lwChannels<T>::Type Channel;
  static constexpr int count = __lwChannels<T>::count;
  static constexpr bool isFloat = __is_same(Channel, float);

  __device__ T value() const { return __builtin_bit_cast(T, *this); }

  Channel channels[count];
};

template <class Channel> __LW_DEVICE Channel __lwChannelFrom(unsigned bits) {
  return __is_same(Channel, float) ? Channel(__builtin_bit_cast(float, bits)) : Channel(bits);
}

// A channel of 8 or 16 bits, widened to 32.
template <bool givesFloat>
__LW_DEVICE unsigned __lwWidenChannel(cudaTextureObject_t texture, unsigned long long texel,
                                      int channel) {
  const bool isByte = __LW_TEXTURE(channelBytes) == 1;
  int bits = isByte ? __LW_GLOBAL(const unsigned char, texel)[channel]
                    : __LW_GLOBAL(const unsigned short, texel)[channel];
  const int signBit = __LW_TEXTURE(isSigned) ? isByte ? 0x80 : 0x8000 : 0;
  bits = (bits ^ signBit) - signBit;
  const int conversion = __LW_TEXTURE(conversion);
  if (!givesFloat || conversion == __lwKeepBits)
    return bits;
  if (conversion == __lwFromSrgb && channel != 3)
    return __LW_GLOBAL(const unsigned, __LW_TEXTURE(srgbTable))[bits];
  const float value = conversion == __lwFromHalf
                          ? float(__builtin_bit_cast(_Float16, (unsigned short)bits))
                          : __builtin_fmaxf(float(bits) / __LW_TEXTURE(largestInteger), -1);
  return __builtin_bit_cast(unsigned, value);
}

// A channel that the texture lacks is 0.
template <class T>
__LW_DEVICE __lwTexel<T> __lwLoadTexel(cudaTextureObject_t texture, unsigned long long texels,
                                       int index) {
  typedef __lwTexel<T> Texel;
  const int channels = __LW_TEXTURE(channels), bytes = __LW_TEXTURE(channelBytes);
  Texel texel;
  if (channels == Texel::count && bytes == sizeof(typename Texel::Channel)) {
#pragma unroll
    for (int channel = 0; channel < Texel::count; ++channel)
      texel.channels[channel] = __LW_GLOBAL(const Texel, texels)[index].channels[channel];
    return texel;
  }
  const unsigned long long start = texels + (long long)index * (channels * bytes);
#pragma unroll
  for (int channel = 0; channel < Texel::count; ++channel)
    texel.channels[channel] = __lwChannelFrom<typename Texel::Channel>(
        channel >= channels ? 0
        : bytes == 4        ? __LW_GLOBAL(const unsigned, start)[channel]
                            : __lwWidenChannel<Texel::isFloat>(texture, start, channel));
  return texel;
}

__LW_DEVICE int __lwClampIndex(int index, int count) {
  return index < 0 ? 0 : index >= count ? count - 1 : index;
}

template <class T>
__LW_DEVICE void __lwAddWeighted(__lwTexel<T> &sum, const __lwTexel<T> &texel, float weight) {
#pragma unroll
  for (int channel = 0; channel < sum.count; ++channel)
    sum.channels[channel] += weight * texel.channels[channel];
}

// The two texels on either side of a point, along one axis.
struct __lwNeighbours {
  // What each adds to a texel's index. It is negative in the border.
  int near, far;
  // The weight of the far one.
  float fraction;
};

// A place in a texture with that many dimensions. With fewer than three, `slice` is the layer.
template <int dimensions> struct __lwSampler {
  __device__ int side(int axis) const { return __LW_TEXTURE(levels[level].sides[axis]); }
  __device__ int stride(int axis) const {
    return axis == 0 ? 1 : __LW_TEXTURE(levels[level].strides[axis]);
  }

  // In texels. Wrapping and mirroring bring it into the texture, so that only a neighbour of its
  // texel can still lie outside.
  __device__ float scaled(int axis) const {
    float coordinate = coordinates[axis];
    if (!__LW_TEXTURE(hasNormalizedCoordinates))
      return coordinate;
    const int mode = __LW_TEXTURE(addressModes[axis]);
    if (mode == cudaAddressModeWrap)
      coordinate -= __builtin_floorf(coordinate);
    if (mode == cudaAddressModeMirror)
      coordinate = __builtin_fabsf(coordinate - 2 * __builtin_rintf(coordinate / 2));
    return coordinate * float(side(axis));
  }

  __device__ int offsetOf(int axis, int index) const {
    const int mode = __LW_TEXTURE(addressModes[axis]), count = side(axis),
              clamped = __lwClampIndex(index, count);
    const int outside = mode == cudaAddressModeBorder ? -1
                        : mode == cudaAddressModeWrap ? count - 1 - clamped
                                                      : clamped;
    return (clamped == index ? index : outside) * stride(axis);
  }

  // Without filtering, the near one is the texel that the point is in.
  __device__ __lwNeighbours neighbours(int axis, bool filters) const {
    float place = scaled(axis);
    // The hardware's weights have eight bits.
    if (filters)
      place = __builtin_floorf((place - 0.5f) * 256 + 0.5f) / 256;
    // This also takes a NaN, and spares the conversion its own tests.
    const float limit = float(side(axis));
    place = place > -2 ? place : -2;
    place = place < limit ? place : limit;
    typedef float Float __attribute__((ext_vector_type(1)));
    typedef int Int __attribute__((ext_vector_type(1)));
    const float whole = __builtin_floorf(place);
    const int index = __builtin_convertvector(Float(whole), Int)[0];
    return {offsetOf(axis, index), offsetOf(axis, index + 1), place - whole};
  }

  // Bit n of `corner` chooses the far neighbour along axis n.
  template <class T>
  __device__ __lwTexel<T> texelAt(const __lwNeighbours (&around)[dimensions], int corner) const {
    int index = dimensions < 3 ? __lwClampIndex(slice, side(2)) * stride(2) : 0, signs = 0;
#pragma unroll
    for (int axis = 0; axis < dimensions; ++axis) {
      const int near = around[axis].near, far = around[axis].far,
                offset = corner >> axis & 1 ? far : near;
      index += offset;
      signs |= offset;
    }
    __lwTexel<T> texel =
        __lwLoadTexel<T>(texture, __LW_TEXTURE(levels[level].texels), signs < 0 ? 0 : index);
#pragma unroll
    for (int channel = 0; channel < texel.count; ++channel) {
      const auto inside = texel.channels[channel],
                 border =
                     __lwChannelFrom<typename __lwTexel<T>::Channel>(__LW_TEXTURE(border[channel]));
      texel.channels[channel] = signs < 0 ? +border : +inside;
    }
    return texel;
  }

  // Both filters share one loop, since each copy of its body holds the code for all formats.
  template <class T> __device__ __lwTexel<T> filtered() const {
    const bool filters = __lwTexel<T>::isFloat && __LW_TEXTURE(isLinear);
    __lwNeighbours around[dimensions];
#pragma unroll
    for (int axis = 0; axis < dimensions; ++axis)
      around[axis] = neighbours(axis, filters);
    __lwTexel<T> sum = {};
#pragma nounroll
    for (int corner = 0; corner < (filters ? 1 << dimensions : 1); ++corner) {
      float weight = 1;
#pragma unroll
      for (int axis = 0; axis < dimensions; ++axis)
        weight *= corner >> axis & 1 ? +around[axis].fraction : 1 - around[axis].fraction;
      // A texel without weight may be infinite. At the centres of texels, this also saves the
      // loads.
      if (filters && weight == 0)
        continue;
      const __lwTexel<T> texel = texelAt<T>(around, corner);
      if (filters)
        __lwAddWeighted(sum, texel, weight);
      else
        sum = texel;
    }
    return sum;
  }

  template <class T> __device__ T atBaseLevel() const { return filtered<T>().value(); }

  template <class T> __device__ T atLevel(float wanted) {
    const float clamped = __builtin_fminf(
        __builtin_fmaxf(wanted + __LW_TEXTURE(levelBias), __LW_TEXTURE(lowestLevel)),
        __LW_TEXTURE(highestLevel));
    const bool blends = __lwTexel<T>::isFloat && __LW_TEXTURE(blendsLevels);
    const int point = blends ? int(clamped * 256 + 0.5f) : int(clamped + 0.5f) << 8,
              fraction = point & 255;
    level = point >> 8;
    if (!__lwTexel<T>::isFloat)
      return atBaseLevel<T>();
    __lwTexel<T> sum = {};
#pragma nounroll
    for (int isFar = 0; isFar <= (fraction != 0); ++isFar, ++level)
      __lwAddWeighted(sum, filtered<T>(), float(isFar ? fraction : 256 - fraction) / 256);
    return sum.value();
  }

  // The level is that at which the longer of the two steps is one texel.
  template <class T>
  __device__ T alongGradients(const float (&first)[dimensions], const float (&second)[dimensions]) {
    float firstSquare = 0, secondSquare = 0;
#pragma unroll
    for (int axis = 0; axis < dimensions; ++axis) {
      const float scale = __LW_TEXTURE(hasNormalizedCoordinates) ? float(side(axis)) : 1;
      firstSquare += first[axis] * scale * (first[axis] * scale);
      secondSquare += second[axis] * scale * (second[axis] * scale);
    }
    return atLevel<T>(log2f(__builtin_fmaxf(firstSquare, secondSquare)) / 2);
  }

  cudaTextureObject_t texture;
  float coordinates[dimensions];
  int slice, level;
};

// The face that a direction points at, and the place on it.
__LW_DEVICE __lwSampler<2> __lwOnCube(cudaTextureObject_t texture, float x, float y, float z,
                                      int layer) {
  const float ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
  const int axis = ax > ay && ax > az ? 0 : ay > az ? 1 : 2;
  const float major = axis == 0 ? x : axis == 1 ? y : z, sign = major < 0 ? -1 : 1;
  const float s = axis == 0 ? -sign * z : axis == 1 ? x : sign * x, t = axis == 1 ? sign * z : -y;
  const int firstFace = 6 * __lwClampIndex(layer, __LW_TEXTURE(levels[0].sides[2]) / 6);
  return {texture,
          {(s / (sign * major) + 1) / 2, (t / (sign * major) + 1) / 2},
          firstFace + 2 * axis + (major < 0),
          0};
}
