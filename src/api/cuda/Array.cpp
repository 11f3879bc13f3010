#include "api/cuda/Array.h"

#include "api/cuda/Device.h"
#include "api/cuda/Handles.h"

using namespace llvm;

namespace lanewise::cuda {
namespace {

Handles<Array, cudaArray_t> arrays;
Handles<ArrayRefs, cudaMipmappedArray_t> mipmaps;

bool isValidShape(const cudaExtent &extent, unsigned flags) {
  const auto [width, height, depth] = extent;
  const cudaDeviceProp &device = deviceProperties();
  if (width == 0 || flags >= 2 * cudaArrayTextureGather || width > size_t(device.maxTexture2D[0]) ||
      height > size_t(device.maxTexture2D[1]) || depth > size_t(device.maxTexture3D[2]))
    return false;
  if (flags & cudaArrayCubemap)
    return width == height &&
           (flags & cudaArrayLayered ? depth != 0 && depth % 6 == 0 : depth == 6);
  return flags & cudaArrayLayered ? depth != 0 : height != 0 || depth == 0;
}

cudaError_t makeArray(const cudaChannelFormatDesc *format, const cudaExtent &extent, unsigned flags,
                      std::shared_ptr<Array> &array) {
  if (!format || !isValidShape(extent, flags))
    return cudaErrorInvalidValue;
  if (texelBytesOf(*format) == 0)
    return cudaErrorInvalidChannelDescriptor;
  array = std::make_shared<Array>(*format, extent, flags);
  const cudaExtent sides = array->sides();
  array->block = Block::allocate(texelBytesOf(*format) * sides.width * sides.height * sides.depth,
                                 cudaMemoryTypeDevice, "cudaMallocArray");
  return array->block ? cudaSuccess : cudaErrorMemoryAllocation;
}

} // namespace

size_t texelBytesOf(const cudaChannelFormatDesc &format) {
  const auto [bits, y, z, w, kind] = format;
  const bool isChannel =
      bits == 16 || bits == 32 || (bits == 8 && kind != cudaChannelFormatKindFloat);
  const bool hasOneTwoOrFour = z == w && (z == 0 ? y == 0 || y == bits : y == bits && z == bits);
  return isChannel && hasOneTwoOrFour && unsigned(kind) < cudaChannelFormatKindNone
             ? (bits + y + z + w) / 8
             : 0;
}

PitchedMemory Array::memory() const {
  const size_t row = texelBytesOf(format) * extent.width;
  return {block->bytes.data(), row, row * sides().height};
}

ArrayRefs findLevels(cudaArray_const_t array) {
  const std::shared_ptr<Array> found = arrays.find(const_cast<cudaArray_t>(array));
  return found ? ArrayRefs{found} : ArrayRefs();
}

ArrayRefs findLevels(cudaMipmappedArray_const_t mipmap) {
  const std::shared_ptr<ArrayRefs> found = mipmaps.find(const_cast<cudaMipmappedArray_t>(mipmap));
  return found ? *found : ArrayRefs();
}

size_t elementBytesOf(cudaArray_const_t array) {
  const ArrayRefs found = findLevels(array);
  return found.empty() ? 0 : texelBytesOf(found.front()->format);
}

cudaError_t locateInArray(cudaArray_const_t array, const cudaPos &position,
                          const cudaExtent &extent, PitchedMemory &memory) {
  return arrays.with(const_cast<cudaArray_t>(array), [&](const Array &found) {
    memory = found.memory();
    const size_t x = SaturatingMultiply(position.x, texelBytesOf(found.format));
    if (SaturatingAdd(x, extent.width) > memory.rowPitch ||
        SaturatingAdd(position.y, extent.height) > found.sides().height ||
        SaturatingAdd(position.z, extent.depth) > found.sides().depth)
      return cudaErrorInvalidValue;
    memory.start += x + position.y * memory.rowPitch + position.z * memory.slicePitch;
    return cudaSuccess;
  });
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              cudaExtent extent, unsigned flags) {
  return apiCall([&] {
    std::shared_ptr<Array> made;
    const cudaError_t error = makeArray(format, extent, flags, made);
    return error ? error : arrays.add(array, made);
  });
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return apiCall([&] {
    return !array ? cudaSuccess : arrays.with(array, [&](const Array &found) {
      const cudaError_t error = found.isLevel ? cudaErrorInvalidValue : finishAllStreams();
      return error ? error : arrays.remove(array);
    });
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent, unsigned *flags,
                             cudaArray_t array) {
  return apiCall([&] {
    return arrays.with(array, [&](const Array &found) {
      give(format, found.format);
      give(extent, found.extent);
      give(flags, found.flags);
      return cudaSuccess;
    });
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
                                     const cudaChannelFormatDesc *format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return apiCall([&] {
    if (!mipmap)
      return cudaErrorInvalidValue;
    const bool halvesDepth = !(flags & (cudaArrayLayered | cudaArrayCubemap));
    const unsigned most =
        bit_width(extent.width | extent.height | (halvesDepth ? extent.depth : 0) | 1);
    const auto made = std::make_shared<ArrayRefs>(std::clamp(levels, 1U, most));
    const auto half = [](size_t side) { return side > 1 ? side / 2 : side; };
    for (std::shared_ptr<Array> &level : *made) {
      if (const cudaError_t error = makeArray(format, extent, flags, level))
        return error;
      level->isLevel = true;
      extent = {half(extent.width), half(extent.height),
                halvesDepth ? half(extent.depth) : extent.depth};
    }
    return mipmaps.add(mipmap, made);
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  return apiCall([&] {
    return mipmaps.with(const_cast<cudaMipmappedArray_t>(mipmap), [&](const ArrayRefs &levels) {
      return level < levels.size() ? arrays.add(array, levels[level]) : cudaErrorInvalidValue;
    });
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  return apiCall([&] {
    if (!mipmap)
      return cudaSuccess;
    if (const cudaError_t error = finishAllStreams())
      return error;
    for (const std::shared_ptr<Array> &level : findLevels(mipmap))
      arrays.remove(arrays.of(level.get()));
    return mipmaps.remove(mipmap);
  });
}

} // extern "C"
} // namespace lanewise::cuda
