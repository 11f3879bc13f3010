#include "random/Graph.h"

#include <llvm/ADT/STLExtras.h>

namespace lanewise::test {
namespace {

using Graph = std::vector<GraphNode>;

unsigned forwardEdgesTo(const Graph &graph, unsigned target) {
  unsigned edges = 0;
  for (const GraphNode &node : graph)
    edges += llvm::count(node.forward, target);
  return edges;
}

/// The blocks on every forward path to each block, a bit for each.
std::vector<uint64_t> dominatorsOf(const Graph &graph) {
  std::vector<uint64_t> dominators(graph.size(), ~uint64_t(0));
  dominators[0] = 1;
  for (auto [index, node] : llvm::enumerate(graph))
    for (const unsigned next : node.forward)
      dominators[next] &= dominators[index] | uint64_t(1) << next;
  return dominators;
}

void addForwardEdges(Random &random, Graph &graph) {
  const unsigned last = graph.size() - 1;
  for (unsigned block = 0; block < last; ++block) {
    for (unsigned edges = random.pick({1, 1, 1, 2, 2, 2, 2, 3}); edges > 0; --edges) {
      const unsigned reach = random.percent(75) ? std::min(block + 3, last) : last;
      const unsigned target = random.between(block + 1, reach);
      if (!llvm::is_contained(graph[block].forward, target) || random.percent(15))
        graph[block].forward.push_back(target);
    }
    if (forwardEdgesTo(graph, block + 1) == 0)
      graph[block].forward.push_back(block + 1);
  }
}

void addBackEdge(Random &random, Graph &graph, bool irreducible) {
  const std::vector<uint64_t> dominators = dominatorsOf(graph);
  for (unsigned attempt = 0; attempt < 20; ++attempt) {
    const unsigned source = random.between(1, graph.size() - 2), target = random.between(1, source);
    const bool natural = (dominators[source] >> target & 1) != 0;
    if (graph[source].back || natural == irreducible || (source == target && random.percent(75)))
      continue;
    graph[source].back = target;
    graph[target].counts = true;
    return;
  }
}

/// Only if the blocks that they lead to stay reachable.
void dropForwardEdges(Graph &graph, unsigned block) {
  std::vector<unsigned> edges = std::exchange(graph[block].forward, {});
  if (llvm::any_of(edges, [&](unsigned target) { return forwardEdgesTo(graph, target) == 0; }))
    graph[block].forward = std::move(edges);
}

/// Makes a `while` loop, whose latches need no exit.
void leaveAtHeader(Random &random, Graph &graph, unsigned header) {
  GraphNode &node = graph[header];
  if (node.back || node.forward.size() != 1)
    return;
  // No back edge may lead from the exit, or beyond it, into the loop's body.
  unsigned end = header;
  for (unsigned block = header; block < graph.size(); ++block)
    if (const auto target = graph[block].back; target && *target >= header && *target <= end)
      end = block;
  for (unsigned block = end + 1; block < graph.size(); ++block)
    if (graph[block].back && *graph[block].back > header && *graph[block].back <= end)
      return;
  node.forward.push_back(random.percent(60) ? end + 1 : random.between(end + 1, graph.size() - 1));
  node.leavesAtLimit = true;
  for (unsigned block = header; block <= end; ++block)
    if (graph[block].back == header && random.percent(80))
      dropForwardEdges(graph, block);
}

} // namespace

Graph randomGraph(Random &random, unsigned size, bool irreducible) {
  Graph graph(size);
  addForwardEdges(random, graph);
  if (size < 3)
    return graph;
  for (unsigned edge = 0, edges = random.between(irreducible ? 2 : 0, 4); edge < edges; ++edge)
    addBackEdge(random, graph, irreducible && (edge == 0 || random.percent(60)));
  for (unsigned block = 1; block < size; ++block) {
    if (graph[block].counts && random.percent(60))
      leaveAtHeader(random, graph, block);
    else if (!graph[block].counts && !graph[block].back && random.percent(8))
      dropForwardEdges(graph, block);
  }
  return graph;
}

} // namespace lanewise::test
