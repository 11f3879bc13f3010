// Allocating and freeing in the order of a stream or of a graph.
#pragma once

#include "api/cuda/Memory.h"
#include "api/cuda/Stream.h"

namespace lanewise::cuda {

/// `type` says which of the two it does. The block exists before either, and outlives both.
struct MemoryOperation final : Operation {
  MemoryOperation(cudaGraphNodeType type, BlockRef block)
      : Operation(type), block(std::move(block)) {}

  cudaError_t enqueue(CudaStream &stream) const override;

  const BlockRef block;
};

/// A graph's allocation has the same address in every launch.
cudaError_t makeGraphAllocation(size_t bytes, void **pointer, OperationRef &result);
cudaError_t makeGraphFree(const void *pointer, OperationRef &result);

} // namespace lanewise::cuda
