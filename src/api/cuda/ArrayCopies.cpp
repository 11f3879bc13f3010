// The copies to and from arrays that count in bytes.
#include "api/cuda/Array.h"

namespace lanewise::cuda {
namespace {

/// One side of a copy: a place in an array, or else rows at a pointer.
struct Side {
  Side(cudaArray_const_t array, size_t x, size_t y) : array(array), x(x), y(y) {}
  Side(const void *start, size_t pitch)
      : memory{static_cast<std::byte *>(const_cast<void *>(start)), pitch} {}

  /// Finds `memory`, for a box that must lie within the array.
  cudaError_t locate(size_t width, size_t height) {
    if (!array)
      return cudaSuccess;
    const cudaError_t error =
        locateInArray(array, {0, y, 0}, {llvm::SaturatingAdd(x, width), height, 1}, memory);
    memory.start += x;
    return error;
  }

  cudaArray_const_t array = nullptr;
  size_t x = 0, y = 0;
  PitchedMemory memory;
};

cudaError_t copyRows(Side to, Side from, size_t width, size_t height, cudaMemcpyKind kind,
                     std::optional<cudaStream_t> stream = std::nullopt) {
  return apiCall([&] {
    for (Side *side : {&to, &from})
      if (const cudaError_t error = side->locate(width, height))
        return error;
    return submitCopy(copyOfRows(to.memory.start, to.memory.rowPitch, from.memory.start,
                                 from.memory.rowPitch, width, height, kind),
                      stream);
  });
}

/// The bytes run on from the end of one row into the next.
cudaError_t copyBytes(Side to, Side from, size_t bytes, cudaMemcpyKind kind,
                      std::optional<cudaStream_t> stream = std::nullopt) {
  return apiCall([&] {
    for (Side *side : {&to, &from})
      if (const cudaError_t error = side->locate(1, 1))
        return error;
    return submitCopy(copyOfBytes(to.memory.start, from.memory.start, bytes, kind), stream);
  });
}

} // namespace

extern "C" {

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copyRows({to, x, y}, {from, pitch}, width, height, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copyRows({to, x, y}, {from, pitch}, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copyRows({to, pitch}, {from, x, y}, width, height, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copyRows({to, pitch}, {from, x, y}, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                     size_t fromX, size_t fromY, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  return copyRows({to, toX, toY}, {from, fromX, fromY}, width, height, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              cudaMemcpyKind kind) {
  return copyBytes({to, x, y}, {from, bytes}, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyBytes({to, x, y}, {from, bytes}, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copyBytes({to, bytes}, {from, x, y}, bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyBytes({to, bytes}, {from, x, y}, bytes, kind, stream);
}

} // extern "C"
} // namespace lanewise::cuda
