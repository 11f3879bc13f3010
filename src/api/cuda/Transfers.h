// Copies and fills, as operations.
#pragma once

#include "api/cuda/Stream.h"

namespace lanewise::cuda {

/// Rows of bytes, in slices.
struct PitchedMemory {
  std::byte *start = nullptr;
  size_t rowPitch = 0, slicePitch = 0;
};

struct Transfer : Operation {
  using Operation::Operation;

  /// Its width is in bytes.
  cudaExtent extent = {};
  PitchedMemory to;
};

struct Copy final : Transfer {
  Copy() : Transfer(cudaGraphNodeTypeMemcpy) {}
  cudaError_t perform() const override;

  cudaMemcpy3DParms parameters = {};
  PitchedMemory from;
  cudaMemoryType toType = cudaMemoryTypeDevice, fromType = cudaMemoryTypeDevice;
  /// If this is not empty, `from` points into it.
  std::vector<std::byte> staged;
};

struct Fill final : Transfer {
  Fill() : Transfer(cudaGraphNodeTypeMemset) {}
  cudaError_t perform() const override;

  cudaMemsetParams parameters = {};
};

/// These check their operands.
cudaError_t makeCopy(const cudaMemcpy3DParms &parameters, std::shared_ptr<Copy> &result);
/// `slices` are `slicePitch` apart.
cudaError_t makeFill(const cudaMemsetParams &parameters, OperationRef &result, size_t slices = 1,
                     size_t slicePitch = 0);

cudaMemcpy3DParms copyOfRows(void *to, size_t toPitch, const void *from, size_t fromPitch,
                             size_t width, size_t height, cudaMemcpyKind kind);
inline cudaMemcpy3DParms copyOfBytes(void *to, const void *from, size_t bytes,
                                     cudaMemcpyKind kind) {
  return copyOfRows(to, bytes, from, bytes, bytes, 1, kind);
}

/// Submits a copy, and waits for it if CUDA would. A call with no `Async` in its name passes no
/// stream.
cudaError_t submitCopy(const cudaMemcpy3DParms &parameters, std::optional<cudaStream_t> stream);

} // namespace lanewise::cuda
