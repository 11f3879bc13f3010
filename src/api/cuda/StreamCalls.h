// A function of the program as an operation.
#pragma once

#include "api/cuda/Stream.h"

namespace lanewise::cuda {

struct HostCall final : Operation {
  HostCall(cudaHostFn_t function, void *data)
      : Operation(cudaGraphNodeTypeHost), function(function), data(data) {}

  cudaError_t perform() const override;

  const cudaHostFn_t function;
  void *const data;
};

} // namespace lanewise::cuda
