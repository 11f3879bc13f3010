#include "api/cuda/GraphNodes.h"

#include "api/cuda/Event.h"
#include "api/cuda/Launch.h"
#include "api/cuda/Pools.h"
#include "api/cuda/StreamCalls.h"
#include "api/cuda/Transfers.h"

#include <map>

using namespace llvm;

namespace lanewise::cuda {
namespace {

std::map<cudaGraphConditionalHandle, std::weak_ptr<Condition>> conditions;

cudaError_t makeConditional(cudaConditionalNodeParams &parameters, OperationRef &result) {
  const auto made = std::make_shared<Subgraphs>(cudaGraphNodeTypeConditional);
  // A handle serves one node.
  if (const auto entry = conditions.extract(parameters.handle))
    made->condition = entry.mapped().lock();
  made->kind = parameters.type;
  constexpr std::array<unsigned, 3> mostBodies = {2, 1, 1 << 16};
  if (!made->condition || made->kind >= mostBodies.size() || parameters.size == 0 ||
      parameters.size > mostBodies[made->kind])
    return cudaErrorInvalidValue;
  while (made->graphs.size() < parameters.size)
    made->handles.push_back(made->graphs.emplace_back(std::make_shared<Graph>())->handle());
  parameters.phGraph_out = made->handles.data();
  result = made;
  return cudaSuccess;
}

cudaError_t makeAny(cudaGraphNodeParams &parameters, OperationRef &result) {
  switch (parameters.type) {
  case cudaGraphNodeTypeEmpty:
    result = std::make_shared<Operation>();
    return cudaSuccess;
  case cudaGraphNodeTypeMemAlloc:
    return makeGraphAllocation(parameters.alloc.bytesize, &parameters.alloc.dptr, result);
  case cudaGraphNodeTypeMemFree:
    return makeGraphFree(parameters.free.dptr, result);
  case cudaGraphNodeTypeConditional:
    return makeConditional(parameters.conditional, result);
  default:
    return makeReplaceable(parameters, result);
  }
}

cudaError_t makeChild(cudaGraph_t graph, OperationRef &result) {
  const std::shared_ptr<Graph> found = Graph::from(graph);
  const auto made = std::make_shared<Subgraphs>(cudaGraphNodeTypeGraph);
  result = made;
  return found ? found->clone(made->graphs.emplace_back()) : cudaErrorInvalidValue;
}

/// Calls `use` with the operation of a node that must have that type.
template <class Kind>
cudaError_t operationCall(cudaGraphNode_t node, cudaGraphNodeType type, const auto &use) {
  return nodeCall(node, [&](const GraphNode &found) {
    return found.operation->type == type ? use(static_cast<const Kind &>(*found.operation))
                                         : cudaErrorInvalidValue;
  });
}

} // namespace

cudaError_t makeReplaceable(const cudaGraphNodeParams &parameters, OperationRef &result) {
  switch (parameters.type) {
  case cudaGraphNodeTypeKernel:
    return KernelLaunch::make(parameters.kernel, result);
  case cudaGraphNodeTypeMemcpy: {
    std::shared_ptr<Copy> copy;
    const cudaError_t error = makeCopy(parameters.memcpy.copyParams, copy);
    result = copy;
    return error;
  }
  case cudaGraphNodeTypeMemset:
    return makeFill(parameters.memset, result);
  case cudaGraphNodeTypeHost:
    result = std::make_shared<HostCall>(parameters.host.fn, parameters.host.userData);
    return parameters.host.fn ? cudaSuccess : cudaErrorInvalidValue;
  case cudaGraphNodeTypeGraph:
    return makeChild(parameters.graph.graph, result);
  case cudaGraphNodeTypeWaitEvent:
    return makeEventOperation(parameters.type, parameters.eventWait.event, result);
  case cudaGraphNodeTypeEventRecord:
    return makeEventOperation(parameters.type, parameters.eventRecord.event, result);
  default:
    return cudaErrorInvalidValue;
  }
}

extern "C" {

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                             const cudaGraphNode_t *dependencies, size_t count,
                             cudaGraphNodeParams *parameters) {
  return graphCall(graph, [&](Graph &found) {
    OperationRef operation;
    std::vector<GraphNode *> nodes;
    if (const cudaError_t error =
            node && parameters ? makeAny(*parameters, operation) : cudaErrorInvalidValue)
      return error;
    const cudaError_t error = found.findNodes(dependencies, count, nodes);
    return error ? error : answer(node, found.add(operation, nodes).handle());
  });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams *parameters) {
  return apiCall([&] {
    OperationRef operation;
    if (const cudaError_t error =
            parameters ? makeReplaceable(*parameters, operation) : cudaErrorInvalidValue)
      return error;
    GraphNode *found = GraphNode::from(node);
    return found && found->operation->type == operation->type ? answer(&found->operation, operation)
                                                              : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned initial, unsigned flags) {
  return graphCall(graph, [&](Graph &found) {
    if (!handle || flags > cudaGraphCondAssignDefault)
      return cudaErrorInvalidValue;
    const std::shared_ptr<Condition> &made =
        found.conditions.emplace_back(std::make_shared<Condition>());
    if (flags == cudaGraphCondAssignDefault)
      made->initial = initial;
    *handle = reinterpret_cast<uintptr_t>(&made->value);
    conditions[*handle] = made;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams *launch) {
  return operationCall<KernelLaunch>(node, cudaGraphNodeTypeKernel, [&](const KernelLaunch &found) {
    return answer(launch, found.parameters);
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms *copy) {
  return operationCall<Copy>(node, cudaGraphNodeTypeMemcpy,
                             [&](const Copy &found) { return answer(copy, found.parameters); });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams *fill) {
  return operationCall<Fill>(node, cudaGraphNodeTypeMemset,
                             [&](const Fill &found) { return answer(fill, found.parameters); });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams *call) {
  return operationCall<HostCall>(node, cudaGraphNodeTypeHost, [&](const HostCall &found) {
    return answer(call, {found.function, found.data});
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child) {
  return operationCall<Subgraphs>(node, cudaGraphNodeTypeGraph, [&](const Subgraphs &found) {
    return answer(child, found.graphs.front()->handle());
  });
}

} // extern "C"
} // namespace lanewise::cuda
