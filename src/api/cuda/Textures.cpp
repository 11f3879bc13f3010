// Texture and surface objects. Each is the address of a descriptor (lanewise/TextureLayout.h).
#include "api/cuda/Array.h"
#include "api/cuda/Device.h"
#include "api/cuda/Handles.h"

#include <lanewise/TextureLayout.h>

#include <cmath>
#include <cstring>

using namespace llvm;

namespace lanewise::cuda {
namespace {

struct Texture {
  /// It comes first, so that it has the object's address.
  __lwTexture descriptor = {};
  cudaResourceDesc resource = {};
  cudaTextureDesc sampling = {};
  cudaChannelFormatDesc format = {};
  ArrayRefs arrays;
};
static_assert(std::is_standard_layout_v<Texture>);

Handles<Texture, cudaTextureObject_t> textures(cudaErrorInvalidValue);
Handles<Texture, cudaSurfaceObject_t> surfaces(cudaErrorInvalidValue);

const float *srgbTable() {
  static const auto table = [] {
    std::array<float, 256> linear{};
    for (auto [code, value] : enumerate(linear)) {
      const double encoded = double(code) / 255;
      value =
          float(encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4));
    }
    return linear;
  }();
  return table.data();
}

cudaError_t describeLevel(Texture &texture, size_t level, const PitchedMemory &memory,
                          const cudaExtent &sides) {
  __lwTexture &descriptor = texture.descriptor;
  const size_t texelBytes = texelBytesOf(texture.format), row = memory.rowPitch / texelBytes;
  if (SaturatingMultiply(row, sides.height * sides.depth) > INT32_MAX)
    return cudaErrorInvalidValue;
  descriptor.channelBytes = texture.format.x / 8;
  descriptor.channels = int(texelBytes) / descriptor.channelBytes;
  descriptor.levels[level] = {reinterpret_cast<uintptr_t>(memory.start),
                              {int(sides.width), int(sides.height), int(sides.depth)},
                              {1, int(row), int(row * sides.height)}};
  return cudaSuccess;
}

cudaError_t bindArrays(Texture &texture, ArrayRefs arrays) {
  if (arrays.empty())
    return cudaErrorInvalidResourceHandle;
  texture.format = arrays.front()->format;
  for (const auto [level, array] : enumerate(arrays))
    if (const cudaError_t error = describeLevel(texture, level, array->memory(), array->sides()))
      return error;
  texture.arrays = std::move(arrays);
  return cudaSuccess;
}

/// As in CUDA, the rows may claim more than their allocation has.
cudaError_t bindRows(Texture &texture, void *start, const cudaChannelFormatDesc &format,
                     size_t width, size_t height, size_t pitch) {
  const size_t texelBytes = texelBytesOf(format);
  if (texelBytes == 0)
    return cudaErrorInvalidChannelDescriptor;
  if (!start || reinterpret_cast<uintptr_t>(start) % texelBytes != 0 ||
      std::max(width, height) > largestLinearTexture || std::min(width, height) == 0 ||
      pitch < width * texelBytes)
    return cudaErrorInvalidValue;
  texture.format = format;
  return describeLevel(texture, 0, {static_cast<std::byte *>(start), pitch}, {width, height, 1});
}

cudaError_t bindResource(Texture &texture, const cudaResourceDesc &resource) {
  texture.resource = resource;
  switch (resource.resType) {
  case cudaResourceTypeArray:
    return bindArrays(texture, findLevels(resource.res.array.array));
  case cudaResourceTypeMipmappedArray:
    return bindArrays(texture, findLevels(resource.res.mipmap.mipmap));
  case cudaResourceTypeLinear: {
    const auto &[start, format, bytes] = resource.res.linear;
    return bindRows(texture, start, format, bytes / std::max<size_t>(texelBytesOf(format), 1), 1,
                    bytes);
  }
  case cudaResourceTypePitch2D: {
    const auto &[start, format, width, height, pitch] = resource.res.pitch2D;
    return pitch % texturePitchAlignment != 0
               ? cudaErrorInvalidValue
               : bindRows(texture, start, format, width, height, pitch);
  }
  }
  return cudaErrorInvalidValue;
}

cudaError_t describeFormat(Texture &texture) {
  __lwTexture &descriptor = texture.descriptor;
  const int bits = texture.format.x;
  descriptor.isSigned = texture.format.f == cudaChannelFormatKindSigned;
  if (texture.format.f == cudaChannelFormatKindFloat) {
    descriptor.conversion = bits == 16 ? __lwFromHalf : __lwKeepBits;
    return cudaSuccess;
  }
  if (texture.sampling.readMode == cudaReadModeElementType)
    return descriptor.isLinear ? cudaErrorInvalidFilterSetting : cudaSuccess;
  if (bits == 32)
    return cudaErrorInvalidNormSetting;
  descriptor.conversion =
      texture.sampling.sRGB && bits == 8 && !descriptor.isSigned ? __lwFromSrgb : __lwNormalize;
  descriptor.largestInteger = float((1 << (bits - descriptor.isSigned)) - 1);
  descriptor.srgbTable = reinterpret_cast<uintptr_t>(srgbTable());
  return cudaSuccess;
}

cudaError_t describeSampling(Texture &texture, const cudaTextureDesc &sampling) {
  texture.sampling = sampling;
  __lwTexture &descriptor = texture.descriptor;
  const cudaResourceType type = texture.resource.resType;
  const bool isCube = !texture.arrays.empty() && (texture.arrays.front()->flags & cudaArrayCubemap);
  descriptor.isLinear =
      sampling.filterMode == cudaFilterModeLinear && type != cudaResourceTypeLinear;
  if (isCube && descriptor.isLinear && sampling.seamlessCubemap)
    return cudaErrorNotSupported;
  descriptor.hasNormalizedCoordinates =
      sampling.normalizedCoords || isCube || type == cudaResourceTypeMipmappedArray;
  // Only normalized coordinates wrap or mirror, and a cube's never leave their face.
  for (auto [mode, wanted] : zip_equal(descriptor.addressModes, sampling.addressMode))
    mode = !isCube && (descriptor.hasNormalizedCoordinates || wanted == cudaAddressModeBorder)
               ? wanted
               : cudaAddressModeClamp;
  std::memcpy(descriptor.border, sampling.borderColor, sizeof descriptor.border);

  const auto last = float(std::max<size_t>(texture.arrays.size(), 1) - 1);
  descriptor.blendsLevels = sampling.mipmapFilterMode == cudaFilterModeLinear;
  descriptor.levelBias = sampling.mipmapLevelBias;
  descriptor.lowestLevel = std::fmin(std::fmax(sampling.minMipmapLevelClamp, 0.F), last);
  descriptor.highestLevel = std::fmin(std::fmax(sampling.maxMipmapLevelClamp, 0.F), last);
  return describeFormat(texture);
}

/// Kernels that are still to run may read the descriptor. CUDA does not wait for them here, and
/// programs count on that being harmless.
struct KeepTexture final : Operation {
  explicit KeepTexture(std::shared_ptr<Texture> texture) : texture(std::move(texture)) {}
  const std::shared_ptr<Texture> texture;
};

cudaError_t destroy(Handles<Texture, unsigned long long> &table, unsigned long long handle) {
  return apiCall([&] {
    const auto keep = std::make_shared<KeepTexture>(table.find(handle));
    for (const std::shared_ptr<CudaStream> &stream : allStreams())
      if (stream->lastTask && !stream->lastTask->finished())
        stream->append(keep);
    return handle ? table.remove(handle) : cudaSuccess;
  });
}

} // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling,
                                    const cudaResourceViewDesc *view) {
  return apiCall([&] {
    if (!resource || !sampling || view)
      return view ? cudaErrorNotSupported : cudaErrorInvalidValue;
    const auto made = std::make_shared<Texture>();
    if (const cudaError_t error = bindResource(*made, *resource))
      return error;
    const cudaError_t error = describeSampling(*made, *sampling);
    return error ? error : textures.add(texture, made);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const cudaResourceDesc *resource) {
  return apiCall([&] {
    if (!resource || resource->resType != cudaResourceTypeArray)
      return cudaErrorInvalidValue;
    const auto made = std::make_shared<Texture>();
    const cudaError_t error = bindResource(*made, *resource);
    return error ? error : surfaces.add(surface, made);
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return destroy(textures, texture);
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return destroy(surfaces, surface);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource,
                                             cudaTextureObject_t texture) {
  return apiCall([&] {
    return textures.with(texture,
                         [&](const Texture &found) { return answer(resource, found.resource); });
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampling,
                                            cudaTextureObject_t texture) {
  return apiCall([&] {
    return textures.with(texture,
                         [&](const Texture &found) { return answer(sampling, found.sampling); });
  });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource,
                                             cudaSurfaceObject_t surface) {
  return apiCall([&] {
    return surfaces.with(surface,
                         [&](const Texture &found) { return answer(resource, found.resource); });
  });
}

} // extern "C"
} // namespace lanewise::cuda
