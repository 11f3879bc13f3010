// Turns the parameters of a node into its operation.
#pragma once

#include "api/cuda/Graph.h"

namespace lanewise::cuda {

/// For the types of node whose parameters can change. It may give up the lock.
cudaError_t makeReplaceable(const cudaGraphNodeParams &parameters, OperationRef &result);

} // namespace lanewise::cuda
