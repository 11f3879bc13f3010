#include "api/cuda/Graph.h"

#include "api/cuda/Handles.h"

#include <llvm/ADT/DenseSet.h>

using namespace llvm;

namespace lanewise::cuda {
namespace {

DenseSet<cudaGraph_t> liveGraphs;
DenseSet<cudaGraphNode_t> liveNodes;
Handles<Graph, cudaGraph_t> ownedByProgram(cudaErrorInvalidValue);
uint64_t nodeCount = 0;

/// Fills a list that has room for `*count`, or without a list tells how long it would be.
cudaError_t list(ArrayRef<GraphNode *> nodes, cudaGraphNode_t *handles, size_t *count) {
  if (!count)
    return cudaErrorInvalidValue;
  for (size_t index = 0; handles && index < *count; ++index)
    handles[index] = index < nodes.size() ? nodes[index]->handle() : nullptr;
  *count = handles ? std::min(*count, nodes.size()) : nodes.size();
  return cudaSuccess;
}

std::vector<GraphNode *> nodesOf(const Graph &graph,
                                 function_ref<bool(const GraphNode &)> isWanted) {
  std::vector<GraphNode *> wanted;
  for (const std::unique_ptr<GraphNode> &node : graph.nodes)
    if (isWanted(*node))
      wanted.push_back(node.get());
  return wanted;
}

/// Adds or removes edges. A cycle is found only when the graph is instantiated.
cudaError_t changeEdges(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                        size_t count, bool adds) {
  return graphCall(graph, [&](const Graph &found) {
    if (count != 0 && (!from || !to))
      return cudaErrorInvalidValue;
    for (const size_t index : seq(count)) {
      std::vector<GraphNode *> ends;
      if (found.findNodes(std::array{from[index], to[index]}.data(), 2, ends) ||
          is_contained(ends[1]->dependencies, ends[0]) == adds)
        return cudaErrorInvalidValue;
      if (adds)
        ends[1]->dependencies.push_back(ends[0]);
      else
        std::erase(ends[1]->dependencies, ends[0]);
    }
    return cudaSuccess;
  });
}

} // namespace

GraphNode::GraphNode(Graph &graph, OperationRef operation)
    : graph(graph), id(++nodeCount), operation(std::move(operation)) {
  liveNodes.insert(handle());
}

GraphNode::~GraphNode() { liveNodes.erase(handle()); }

GraphNode *GraphNode::from(cudaGraphNode_t handle) {
  return liveNodes.contains(handle) ? reinterpret_cast<GraphNode *>(handle) : nullptr;
}

Graph::Graph() { liveGraphs.insert(handle()); }
Graph::~Graph() { liveGraphs.erase(handle()); }

std::shared_ptr<Graph> Graph::from(cudaGraph_t handle) {
  return liveGraphs.contains(handle) ? reinterpret_cast<Graph *>(handle)->shared_from_this()
                                     : nullptr;
}

cudaError_t Graph::handOut(cudaGraph_t *place) {
  return ownedByProgram.add(place, shared_from_this());
}

GraphNode &Graph::add(OperationRef operation, std::vector<GraphNode *> dependencies) {
  GraphNode &node = *nodes.emplace_back(std::make_unique<GraphNode>(*this, std::move(operation)));
  node.dependencies = std::move(dependencies);
  return node;
}

cudaError_t Graph::findNodes(const cudaGraphNode_t *handles, size_t count,
                             std::vector<GraphNode *> &found) const {
  if (count != 0 && !handles)
    return cudaErrorInvalidValue;
  for (GraphNode *node : map_range(ArrayRef(handles, count), GraphNode::from)) {
    if (!node || &node->graph != this || is_contained(found, node))
      return cudaErrorInvalidValue;
    found.push_back(node);
  }
  return cudaSuccess;
}

cudaError_t Graph::clone(std::shared_ptr<Graph> &result) const {
  result = std::make_shared<Graph>();
  DenseMap<const GraphNode *, GraphNode *> copies;
  for (const std::unique_ptr<GraphNode> &node : nodes) {
    OperationRef operation = node->operation;
    if (operation->type >= cudaGraphNodeTypeMemAlloc)
      return cudaErrorNotSupported;
    if (operation->type == cudaGraphNodeTypeGraph) {
      const auto child = std::make_shared<Subgraphs>(operation->type);
      if (const cudaError_t error = static_cast<const Subgraphs &>(*operation)
                                        .graphs.front()
                                        ->clone(child->graphs.emplace_back()))
        return error;
      operation = child;
    }
    copies[node.get()] = &result->add(operation, node->dependencies);
  }
  for (const auto [node, copy] : copies) {
    copy->originalId = node->id;
    for (GraphNode *&dependency : copy->dependencies)
      dependency = copies.lookup(dependency);
  }
  return cudaSuccess;
}

cudaError_t graphCall(cudaGraph_t graph, function_ref<cudaError_t(Graph &)> use) {
  return apiCall([&] {
    const std::shared_ptr<Graph> found = Graph::from(graph);
    return found ? use(*found) : cudaErrorInvalidValue;
  });
}

cudaError_t nodeCall(cudaGraphNode_t node, function_ref<cudaError_t(GraphNode &)> use) {
  return apiCall([&] {
    GraphNode *found = GraphNode::from(node);
    return found ? use(*found) : cudaErrorInvalidValue;
  });
}

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
  return apiCall([&] {
    return flags != 0 ? cudaErrorInvalidValue : std::make_shared<Graph>()->handOut(graph);
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return apiCall([&] { return ownedByProgram.remove(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
  return graphCall(graph, [&](const Graph &found) {
    std::shared_ptr<Graph> made;
    const cudaError_t error = found.clone(made);
    return error ? error : made->handOut(clone);
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *node, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return graphCall(clone, [&](const Graph &found) {
    const GraphNode *first = GraphNode::from(original);
    const auto copies = nodesOf(
        found, [&](const GraphNode &each) { return first && each.originalId == first->id; });
    return copies.empty() ? cudaErrorInvalidValue : answer(node, copies.front()->handle());
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return nodeCall(node, [](GraphNode &found) {
    std::vector<std::unique_ptr<GraphNode>> &nodes = found.graph.nodes;
    if (found.graph.captures != 0)
      return cudaErrorIllegalState;
    for (const std::unique_ptr<GraphNode> &other : nodes)
      std::erase(other->dependencies, &found);
    nodes.erase(std::ranges::find(nodes, &found, &std::unique_ptr<GraphNode>::get));
    return cudaSuccess;
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count) {
  return changeEdges(graph, from, to, count, /*adds=*/true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, size_t count) {
  return changeEdges(graph, from, to, count, /*adds=*/false);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  const auto isAny = [](const GraphNode &) { return true; };
  return graphCall(graph,
                   [&](const Graph &found) { return list(nodesOf(found, isAny), nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  const auto isRoot = [](const GraphNode &node) { return node.dependencies.empty(); };
  return graphCall(graph,
                   [&](const Graph &found) { return list(nodesOf(found, isRoot), nodes, count); });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              size_t *count) {
  return graphCall(graph, [&](const Graph &found) {
    if (!count || !from != !to)
      return cudaErrorInvalidValue;
    std::vector<GraphNode *> sources, targets;
    for (const std::unique_ptr<GraphNode> &node : found.nodes) {
      append_range(sources, node->dependencies);
      targets.resize(sources.size(), node.get());
    }
    size_t room = *count;
    list(sources, from, &room);
    return list(targets, to, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         size_t *count) {
  return nodeCall(node,
                  [&](const GraphNode &found) { return list(found.dependencies, nodes, count); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           size_t *count) {
  return nodeCall(node, [&](const GraphNode &found) {
    const auto depends = [&](const GraphNode &other) {
      return is_contained(other.dependencies, &found);
    };
    return list(nodesOf(found.graph, depends), nodes, count);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
  return nodeCall(node,
                  [&](const GraphNode &found) { return answer(type, found.operation->type); });
}

} // extern "C"
} // namespace lanewise::cuda
