// A graph as a list of operations. CUDA allows independent nodes to overlap but does not promise
// it, and each kernel has all cores anyway, so they run one after another.
#pragma once

#include "api/cuda/Graph.h"

namespace lanewise::cuda {

struct Step {
  uint64_t nodeId;
  /// Has the node's type, but refers to no graph.
  OperationRef operation;
  bool isEnabled = true;
};

/// Gives a step for each node, after those that it depends on. Fails if there is a cycle.
cudaError_t stepsOf(const Graph &graph, std::vector<Step> &steps);
cudaError_t lowerOperation(const OperationRef &operation, OperationRef &lowered);

/// Gives the conditions of the graph and of all graphs in it their initial values, and keeps them.
OperationRef conditionsOf(const Graph &graph);

} // namespace lanewise::cuda
