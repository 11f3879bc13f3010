// Graphs, as a program builds or captures them.
#pragma once

#include "api/cuda/Stream.h"

namespace lanewise::cuda {

class Graph;

struct GraphNode {
  GraphNode(Graph &graph, OperationRef operation);
  ~GraphNode();
  GraphNode(const GraphNode &) = delete;
  GraphNode &operator=(const GraphNode &) = delete;

  /// Null if the handle is not valid.
  static GraphNode *from(cudaGraphNode_t handle);
  cudaGraphNode_t handle() { return reinterpret_cast<cudaGraphNode_t>(this); }

  Graph &graph;
  /// Unlike an address, this is never used for another node.
  const uint64_t id;
  /// That of the node that this one is a clone of, or 0.
  uint64_t originalId = 0;
  OperationRef operation;
  std::vector<GraphNode *> dependencies;
};

/// What a conditional node tests. Kernels set it through its address, which is its handle.
struct Condition {
  unsigned value = 0;
  /// Each launch of the graph starts with this, if it is set.
  std::optional<unsigned> initial = std::nullopt;
};

class Graph : public std::enable_shared_from_this<Graph> {
public:
  Graph();
  ~Graph();
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;

  /// Null if the handle is not valid. A graph that a node owns has a handle too.
  static std::shared_ptr<Graph> from(cudaGraph_t handle);
  cudaGraph_t handle() { return reinterpret_cast<cudaGraph_t>(this); }
  /// Makes the program an owner of the graph.
  cudaError_t handOut(cudaGraph_t *place);

  GraphNode &add(OperationRef operation, std::vector<GraphNode *> dependencies);
  /// Fails unless they are distinct nodes of this graph.
  cudaError_t findNodes(const cudaGraphNode_t *handles, size_t count,
                        std::vector<GraphNode *> &found) const;
  /// CUDA lets no graph be copied that allocates, frees or has conditions.
  cudaError_t clone(std::shared_ptr<Graph> &result) const;

  /// In the order in which they were added.
  std::vector<std::unique_ptr<GraphNode>> nodes;
  std::vector<std::shared_ptr<Condition>> conditions;
  /// The captures that are adding to it, and hold pointers to its nodes.
  unsigned captures = 0;
};

/// The operation of a child graph node, or of a conditional node. Only a graph holds one, never a
/// stream, since a graph must be destroyed under the lock.
struct Subgraphs final : Operation {
  using Operation::Operation;

  std::vector<std::shared_ptr<Graph>> graphs;
  /// The rest is for a conditional node.
  std::vector<cudaGraph_t> handles;
  std::shared_ptr<Condition> condition;
  cudaGraphConditionalNodeType kind = cudaGraphCondTypeIf;
};

/// The whole of an entry point that names a graph, or a node.
cudaError_t graphCall(cudaGraph_t graph, llvm::function_ref<cudaError_t(Graph &)> use);
cudaError_t nodeCall(cudaGraphNode_t node, llvm::function_ref<cudaError_t(GraphNode &)> use);

} // namespace lanewise::cuda
