#include "api/cuda/Steps.h"

#include <llvm/ADT/DenseMap.h>

using namespace llvm;

namespace lanewise::cuda {
namespace {

cudaError_t performAll(ArrayRef<Step> steps) {
  for (const Step &step : steps)
    if (const cudaError_t error = step.operation->perform())
      return error;
  return stickyError();
}

struct Sequence final : Operation {
  Sequence() : Operation(cudaGraphNodeTypeGraph) {}

  cudaError_t enqueue(CudaStream &stream) const override {
    for (const Step &step : steps)
      if (const cudaError_t error = step.operation->enqueue(stream))
        return error;
    return cudaSuccess;
  }
  cudaError_t perform() const override { return performAll(steps); }

  std::vector<Step> steps;
};

struct Branch final : Operation {
  explicit Branch(const Subgraphs &node)
      : Operation(node.type), condition(node.condition), kind(node.kind) {}

  cudaError_t perform() const override {
    const unsigned &value = condition->value;
    if (kind != cudaGraphCondTypeWhile) {
      const unsigned chosen = kind == cudaGraphCondTypeIf ? value == 0 : value;
      return chosen < bodies.size() ? performAll(bodies[chosen]) : cudaSuccess;
    }
    while (value != 0)
      if (const cudaError_t error = performAll(bodies.front()))
        return error;
    return cudaSuccess;
  }

  const std::shared_ptr<Condition> condition;
  const cudaGraphConditionalNodeType kind;
  std::vector<std::vector<Step>> bodies;
};

struct ResetConditions final : Operation {
  cudaError_t perform() const override {
    for (const std::shared_ptr<Condition> &condition : conditions)
      condition->value = condition->initial.value_or(condition->value);
    return cudaSuccess;
  }

  void collect(const Graph &graph);

  std::vector<std::shared_ptr<Condition>> conditions;
};

const Subgraphs *subgraphsOf(const Operation &operation) {
  return operation.type == cudaGraphNodeTypeGraph || operation.type == cudaGraphNodeTypeConditional
             ? static_cast<const Subgraphs *>(&operation)
             : nullptr;
}

void ResetConditions::collect(const Graph &graph) {
  append_range(conditions, graph.conditions);
  for (const std::unique_ptr<GraphNode> &node : graph.nodes)
    if (const Subgraphs *inner = subgraphsOf(*node->operation))
      for (const std::shared_ptr<Graph> &each : inner->graphs)
        collect(*each);
}

/// A conditional node runs as one task. Its body cannot have the nodes that act when they are
/// enqueued, which CUDA does not allow there either.
bool canBeInBody(const Step &step) {
  const Operation &operation = *step.operation;
  if (operation.type == cudaGraphNodeTypeGraph)
    return all_of(static_cast<const Sequence &>(operation).steps, canBeInBody);
  return operation.type <= cudaGraphNodeTypeEmpty || operation.type == cudaGraphNodeTypeConditional;
}

/// Kahn's algorithm. It leaves out the nodes of a cycle.
std::vector<const GraphNode *> inOrder(const Graph &graph) {
  std::vector<const GraphNode *> order;
  DenseMap<const GraphNode *, SmallVector<const GraphNode *, 2>> dependents;
  DenseMap<const GraphNode *, size_t> met;
  for (const std::unique_ptr<GraphNode> &node : graph.nodes) {
    if (node->dependencies.empty())
      order.push_back(node.get());
    for (const GraphNode *dependency : node->dependencies)
      dependents[dependency].push_back(node.get());
  }
  for (size_t next = 0; next < order.size(); ++next)
    for (const GraphNode *dependent : dependents[order[next]])
      if (++met[dependent] == dependent->dependencies.size())
        order.push_back(dependent);
  return order;
}

} // namespace

cudaError_t lowerOperation(const OperationRef &operation, OperationRef &lowered) {
  const Subgraphs *inner = subgraphsOf(*operation);
  if (!inner)
    return answer(&lowered, operation);
  if (!inner->condition) {
    const auto sequence = std::make_shared<Sequence>();
    lowered = sequence;
    return stepsOf(*inner->graphs.front(), sequence->steps);
  }
  const auto branch = std::make_shared<Branch>(*inner);
  for (const std::shared_ptr<Graph> &body : inner->graphs) {
    if (const cudaError_t error = stepsOf(*body, branch->bodies.emplace_back()))
      return error;
    if (!all_of(branch->bodies.back(), canBeInBody))
      return cudaErrorNotSupported;
  }
  return answer(&lowered, branch);
}

cudaError_t stepsOf(const Graph &graph, std::vector<Step> &steps) {
  for (const GraphNode *node : inOrder(graph))
    if (const cudaError_t error =
            lowerOperation(node->operation, steps.emplace_back(node->id, nullptr).operation))
      return error;
  return steps.size() == graph.nodes.size() ? cudaSuccess : cudaErrorInvalidValue;
}

OperationRef conditionsOf(const Graph &graph) {
  const auto reset = std::make_shared<ResetConditions>();
  reset->collect(graph);
  return reset;
}

} // namespace lanewise::cuda
