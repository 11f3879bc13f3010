#include "analysis/FlowGraph.h"

#include "analysis/CycleForest.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include <queue>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

bool hasOneEnteringBlock(const BasicBlock *header, const CycleForest &forest,
                         ArrayRef<unsigned> position) {
  const BasicBlock *entering = nullptr;
  for (const BasicBlock *source : predecessors(header)) {
    if (!forest[source].isReachable ||
        position[source->getNumber()] >= position[header->getNumber()])
      continue;
    if (entering && entering != source)
      return false;
    entering = source;
  }
  return true;
}

} // namespace

FlowGraph::FlowGraph(const Function &function)
    : nodeOfBlock(function.getMaxBlockNumber(), none), arrivalsOfBlock(nodeOfBlock.size()) {
  placeNodes(function);
  // Lanes can start at an entry without passing any other node of its level.
  std::vector<bool> isEntry(nodes.size());
  std::vector<NodeId> lastSource(nodeOfBlock.size(), none);
  for (NodeId node = 0; node < nodes.size(); ++node) {
    const BasicBlock *block = nodes[node].block;
    if (!block)
      continue;
    if (isa<ReturnInst>(block->getTerminator()))
      connect(node, nullptr, isEntry);
    for (const BasicBlock *target : successors(block))
      if (std::exchange(lastSource[target->getNumber()], node) != node)
        connect(node, target, isEntry);
  }
  findDominators(isEntry);
  sortArrivals();
}

/// With each cycle moved up to its header, reverse post-order is topological in every level.
void FlowGraph::placeNodes(const Function &function) {
  const CycleForest forest(function);
  struct Member {
    const BasicBlock *block;
    CycleId cycle = none;
  };
  std::vector<SmallVector<Member, 4>> members(1);
  std::vector<CycleId> levelOf(nodeOfBlock.size());
  std::vector<unsigned> position(nodeOfBlock.size());
  for (const auto [index, block] : enumerate(forest.reversePostOrder))
    position[block->getNumber()] = index;
  cycles.emplace_back();
  for (const BasicBlock *block : forest.reversePostOrder) {
    const CycleForest::Entry &entry = forest[block];
    CycleId level = entry.enclosing ? levelOf[entry.enclosing->getNumber()] : wholeFunction;
    if (entry.isHeader && !cycles[level].isFlat) {
      Cycle cycle{.header = block, .parent = level, .isIrreducible = entry.isIrreducible};
      cycle.isFlat = cycles[level].region != none &&
                     (entry.isIrreducible || !hasOneEnteringBlock(block, forest, position));
      if (cycle.isFlat || cycle.isIrreducible)
        cycle.region = cycle.isFlat ? cycles[level].region : cycles.size();
      members[level].push_back({nullptr, CycleId(cycles.size())});
      level = cycles.size();
      cycles.push_back(cycle);
      members.emplace_back();
    }
    levelOf[block->getNumber()] = level;
    members[level].push_back({block});
  }

  nodes.reserve(forest.reversePostOrder.size() + 2 * cycles.size());
  nodes.push_back({.cycle = wholeFunction});
  for (SmallVector<std::pair<CycleId, size_t>> open{{wholeFunction, 0}}; !open.empty();) {
    const auto [level, next] = open.back();
    if (next == members[level].size()) {
      cycles[level].latch = nodes.size();
      nodes.push_back({.level = level});
      open.pop_back();
      continue;
    }
    const Member member = members[level][open.back().second++];
    if (member.block) {
      nodeOfBlock[member.block->getNumber()] = nodes.size();
    } else {
      cycles[member.cycle].node = nodes.size();
      open.emplace_back(member.cycle, 0);
    }
    nodes.push_back({.block = member.block, .level = level, .cycle = member.cycle});
  }
}

/// Adds an edge in each level that the CFG's edge passes through, up to the one where it ends.
void FlowGraph::connect(NodeId from, const BasicBlock *target, std::vector<bool> &isEntry) {
  const NodeId destination = target ? nodeOf(target) : cycles[wholeFunction].latch;
  const auto addEdge = [&](NodeId source) {
    nodes[source].edges.push_back(edges.size());
    edges.push_back({source});
    return EdgeId(edges.size() - 1);
  };
  EdgeId edge = addEdge(from);
  CycleId level = nodes[from].level;
  for (; !contains(level, destination); level = cycles[level].parent) {
    if (edges[edge].next == none) {
      const auto [exit, isNew] = exits.try_emplace({level, target});
      if (isNew)
        exit->second = addEdge(cycles[level].node);
      edges[edge].next = exit->second;
    }
    edge = edges[edge].next;
  }
  arrivals.push_back({nodes[from].block, target, edge});
  if (edges[edge].to != none)
    return;
  NodeId end = target == cycles[level].header ? cycles[level].latch : destination;
  for (; nodes[end].level != level; end = cycles[nodes[end].level].node)
    isEntry[end] = true;
  edges[edge].to = end;
}

/// Replacing the last of a node's predecessors by its own dominator until one is left gives the
/// node's dominator. The node is in the frontier of each one that was replaced.
void FlowGraph::findDominators(const std::vector<bool> &isEntry) {
  std::vector<SmallVector<NodeId, 2>> sources(nodes.size());
  for (const Edge &edge : edges)
    if (edge.to != none && !cycles[nodes[edge.to].level].isFlat)
      sources[edge.to].push_back(edge.from);

  std::vector<NodeId> dominator(nodes.size()), seenFor(nodes.size());
  std::priority_queue<NodeId> candidates;
  for (NodeId node = 1; node < nodes.size(); ++node) {
    const auto add = [&](NodeId candidate) {
      if (std::exchange(seenFor[candidate], node) != node)
        candidates.push(candidate);
    };
    for_each(sources[node], add);
    if (candidates.empty() || isEntry[node])
      add(cycles[nodes[node].level].node);
    while (candidates.size() > 1) {
      const NodeId last = candidates.top();
      candidates.pop();
      nodes[last].frontier.push_back(node);
      add(dominator[last]);
    }
    dominator[node] = candidates.top();
    candidates.pop();
  }

  for (NodeId node = nodes.size(); --node > 0;)
    nodes[dominator[node]].dominated += nodes[node].dominated;
  std::vector<uint32_t> nextChild(nodes.size(), 1);
  inPreorder.resize(nodes.size());
  for (NodeId node = 1; node < nodes.size(); ++node) {
    nodes[node].preorder = nextChild[dominator[node]];
    nextChild[dominator[node]] += nodes[node].dominated;
    nextChild[node] = nodes[node].preorder + 1;
    inPreorder[nodes[node].preorder] = node;
  }
}

void FlowGraph::sortArrivals() {
  for (Arrival &arrival : arrivals)
    arrival.source = nodes[edges[arrival.edge].from].preorder;
  std::ranges::sort(arrivals, {}, [&](const Arrival &arrival) {
    return std::tuple(edges[arrival.edge].to, arrival.source, arrival.edge);
  });
  for (const auto [id, arrival] : enumerate(arrivals)) {
    Node &end = nodes[edges[arrival.edge].to];
    if (end.firstArrival == end.endArrival)
      end.firstArrival = id;
    end.endArrival = id + 1;
    (arrival.to ? arrivalsOfBlock[arrival.to->getNumber()] : returns).push_back(id);
  }
}

} // namespace lanewise::uniformity
