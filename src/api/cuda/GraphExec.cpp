// Executable graphs.
#include "api/cuda/Capture.h"
#include "api/cuda/GraphNodes.h"
#include "api/cuda/Handles.h"
#include "api/cuda/Pools.h"
#include "api/cuda/Steps.h"

using namespace llvm;

namespace lanewise::cuda {
namespace {

/// For each node, in the order in which they were added, the positions of its dependencies. An
/// update pairs the nodes of two graphs by that order.
using Topology = std::vector<std::vector<size_t>>;

struct GraphExec {
  std::vector<Step> steps;
  /// From `conditionsOf`.
  OperationRef start;
  Topology topology;
  bool freesOnLaunch = false;
  /// The end of the latest launch, for which the next one waits.
  TaskRef lastTask;
};

/// A launch ends with this, since a kernel may set a condition after its graph has been destroyed.
struct KeepAlive final : Operation {
  explicit KeepAlive(OperationRef kept) : kept(std::move(kept)) {}
  const OperationRef kept;
};

Handles<GraphExec, cudaGraphExec_t> executables(cudaErrorInvalidValue);

cudaError_t instantiate(const Graph &graph, GraphExec &executable) {
  DenseMap<const GraphNode *, size_t> positions;
  for (const auto [position, node] : enumerate(graph.nodes))
    positions[node.get()] = position;
  for (const std::unique_ptr<GraphNode> &node : graph.nodes) {
    std::vector<size_t> &dependencies = executable.topology.emplace_back();
    for (const GraphNode *dependency : node->dependencies)
      dependencies.push_back(positions.lookup(dependency));
  }
  executable.start = conditionsOf(graph);
  return stepsOf(graph, executable.steps);
}

/// What an earlier launch has allocated must have been freed.
cudaError_t prepareAllocations(const GraphExec &executable) {
  for (const Step &step : executable.steps) {
    if (step.operation->type != cudaGraphNodeTypeMemAlloc)
      continue;
    const Block &block = *static_cast<const MemoryOperation &>(*step.operation).block;
    if (executable.freesOnLaunch)
      takeBack(block);
    else if (handedOutAt(block.bytes.data()))
      return cudaErrorInvalidValue;
  }
  return cudaSuccess;
}

cudaError_t launch(GraphExec &executable, CudaStream &stream) {
  if (const cudaError_t error = refuseIfCapturing(stream))
    return error;
  if (const cudaError_t error = prepareAllocations(executable))
    return error;
  stream.append(executable.start, executable.lastTask.get());
  for (const Step &step : executable.steps)
    if (const cudaError_t error = step.isEnabled ? step.operation->enqueue(stream) : cudaSuccess)
      return error;
  stream.append(std::make_shared<KeepAlive>(executable.start));
  executable.lastTask = stream.lastTask;
  return cudaSuccess;
}

cudaGraphExecUpdateResult update(GraphExec &executable, const Graph &graph,
                                 cudaGraphNode_t &errorNode) {
  GraphExec changed;
  if (instantiate(graph, changed))
    return cudaGraphExecUpdateError;
  if (changed.topology != executable.topology)
    return cudaGraphExecUpdateErrorTopologyChanged;
  for (const auto [before, after] : zip_equal(executable.steps, changed.steps))
    if (before.operation->type != after.operation->type) {
      errorNode = (*find_if(graph.nodes, [&](const auto &node) {
                    return node->id == after.nodeId;
                  }))->handle();
      return cudaGraphExecUpdateErrorNodeTypeChanged;
    }
  for (auto [before, after] : zip_equal(executable.steps, changed.steps))
    before.operation = after.operation;
  executable.start = changed.start;
  return cudaGraphExecUpdateSuccess;
}

/// Calls `use` with the step for a node of the graph that was instantiated.
cudaError_t withStep(cudaGraphExec_t executable, cudaGraphNode_t node,
                     function_ref<cudaError_t(Step &)> use) {
  return executables.with(executable, [&](GraphExec &found) {
    const GraphNode *original = GraphNode::from(node);
    const auto step = std::ranges::find(found.steps, original ? original->id : 0, &Step::nodeId);
    return step == found.steps.end() ? cudaErrorInvalidValue : use(*step);
  });
}

} // namespace

extern "C" {

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return graphCall(graph, [&](const Graph &found) {
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
      return cudaErrorNotSupported;
    const auto made = std::make_shared<GraphExec>();
    made->freesOnLaunch = flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    const cudaError_t error = instantiate(found, *made);
    return error ? error : executables.add(executable, made);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return apiCall([&] { return executables.remove(executable); });
}

/// Each kernel was compiled when its node was made, so nothing is left to prepare.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return streamCall(stream, [&](CudaStream &) {
    return executables.find(executable) ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return streamCall(stream, [&](CudaStream &target) {
    return executables.with(executable, [&](GraphExec &found) { return launch(found, target); });
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *outcome) {
  return graphCall(graph, [&](const Graph &source) {
    return executables.with(executable, [&](GraphExec &found) {
      cudaGraphExecUpdateResultInfo result = {};
      result.result = update(found, source, result.errorNode);
      give(outcome, result);
      return result.result == cudaGraphExecUpdateSuccess ? cudaSuccess
                                                         : cudaErrorGraphExecUpdateFailure;
    });
  });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams *parameters) {
  return apiCall([&] {
    OperationRef operation;
    if (const cudaError_t error =
            parameters ? makeReplaceable(*parameters, operation) : cudaErrorInvalidValue)
      return error;
    return withStep(executable, node, [&](Step &step) {
      return step.operation->type == operation->type ? lowerOperation(operation, step.operation)
                                                     : cudaErrorInvalidValue;
    });
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned isEnabled) {
  return apiCall([&] {
    return withStep(executable, node, [&](Step &step) {
      return step.operation->type <= cudaGraphNodeTypeMemset
                 ? answer(&step.isEnabled, isEnabled != 0)
                 : cudaErrorInvalidValue;
    });
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned *isEnabled) {
  return apiCall([&] {
    return withStep(executable, node,
                    [&](const Step &step) { return answer(isEnabled, step.isEnabled); });
  });
}

} // extern "C"
} // namespace lanewise::cuda
