// Arrays. Their texels lie in rows without padding, so a copy treats them as pitched memory.
#pragma once

#include "api/cuda/Memory.h"
#include "api/cuda/Transfers.h"

namespace lanewise::cuda {

/// The size of a texel. It is 0 if no texture can have that format.
size_t texelBytesOf(const cudaChannelFormatDesc &format);

struct Array {
  /// The extent with 1 for each dimension that it lacks. Layers and faces count as depth.
  cudaExtent sides() const {
    return {extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)};
  }
  PitchedMemory memory() const;

  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  BlockRef block;
  /// A level is freed with its mipmapped array.
  bool isLevel = false;
};
using ArrayRefs = std::vector<std::shared_ptr<Array>>;

/// The array alone, or the levels. Empty if the handle is not valid.
ArrayRefs findLevels(cudaArray_const_t array);
ArrayRefs findLevels(cudaMipmappedArray_const_t mipmap);

/// 0 if the handle is not valid.
size_t elementBytesOf(cudaArray_const_t array);
/// Finds a box that must lie within the array. Its position counts texels, and its width bytes.
cudaError_t locateInArray(cudaArray_const_t array, const cudaPos &position,
                          const cudaExtent &extent, PitchedMemory &memory);

} // namespace lanewise::cuda
