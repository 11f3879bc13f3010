// Events, and the operations that record them and wait for them.
#pragma once

#include "api/cuda/Stream.h"

namespace lanewise::cuda {

struct Event;

/// `type` says which of the two it does.
struct EventOperation final : Operation {
  EventOperation(cudaGraphNodeType type, std::shared_ptr<Event> event)
      : Operation(type), event(std::move(event)) {}

  cudaError_t enqueue(CudaStream &stream) const override;

  const std::shared_ptr<Event> event;
};

cudaError_t makeEventOperation(cudaGraphNodeType type, cudaEvent_t event, OperationRef &result);

} // namespace lanewise::cuda
