// The control flow of a function as nested acyclic graphs, one for an iteration of each cycle.
//
// Terms:
// - A *level* is the graph of one cycle, or of the function. Its nodes are the blocks that lie
//   directly in it, one node for each cycle nested directly in it, and its *latch*.
// - Back edges lead to the latch, where lanes wait for each other. Returns lead to the function's.
// - The edges out of a cycle's node are the cycle's *exits*, one for each block that it can reach.
// - An *arrival* is an edge of the CFG, seen in the level in which it ends.
// - A *region* is an outermost irreducible cycle. The cycles inside it depend on which entry is
//   taken as the header, except for natural loops with a preheader. The others are *flat*: their
//   level has no order and no nested cycles, and any divergence in them puts the region out of
//   step.
//
// Nodes are numbered in topological order, with a cycle's level right after its node.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::uniformity {

using NodeId = uint32_t;
using EdgeId = uint32_t;
using ArrivalId = uint32_t;
/// A cycle's number is greater than its parent's.
using CycleId = uint32_t;

constexpr uint32_t none = ~0U;
constexpr CycleId wholeFunction = 0;

struct Node {
  /// Null for a cycle's node and for a latch.
  const llvm::BasicBlock *block = nullptr;
  CycleId level = wholeFunction;
  /// The cycle that the node stands for.
  CycleId cycle = none;
  /// Its place in the dominator tree's preorder, and the size of its subtree. A cycle's node
  /// dominates its level, and no node dominates one outside its own level's cycle.
  uint32_t preorder = 0, dominated = 1;
  llvm::SmallVector<EdgeId, 2> edges = {};
  /// The dominance frontier within the level.
  llvm::SmallVector<NodeId, 2> frontier = {};
  /// The arrivals that end here, ordered by `source`.
  ArrivalId firstArrival = 0, endArrival = 0;
};

struct Edge {
  NodeId from;
  /// Where it ends in the level of `from`; or `none`, and then it goes on as the exit `next`.
  NodeId to = none;
  EdgeId next = none;
};

struct Arrival {
  const llvm::BasicBlock *from;
  /// Null for a return.
  const llvm::BasicBlock *to;
  EdgeId edge;
  /// The node of `to`, or the function's latch.
  NodeId destination;
  /// The preorder of the node that it leaves in its level.
  uint32_t source = 0;
};

struct Cycle {
  const llvm::BasicBlock *header = nullptr;
  CycleId parent = none;
  NodeId node = 0, latch = 0;
  /// The region whose choice of header affects this cycle's level.
  CycleId region = none;
  bool isIrreducible = false;
  bool isFlat = false;
};

struct CycleForest;

class FlowGraph {
public:
  explicit FlowGraph(const llvm::Function &function);

  /// `none` if the block is unreachable.
  NodeId nodeOf(const llvm::BasicBlock *block) const { return nodeOfBlock[block->getNumber()]; }

  bool contains(CycleId cycle, NodeId node) const {
    return cycles[cycle].node < node && node <= cycles[cycle].latch;
  }
  /// Misses that a block in a cycle dominates one after the cycle.
  bool dominates(NodeId a, NodeId b) const {
    return nodes[b].preorder - nodes[a].preorder < nodes[a].dominated;
  }
  /// The exit by which the cycle reaches `target`, which is null for a return.
  EdgeId exitOf(CycleId cycle, const llvm::BasicBlock *target) const {
    return exits.at({cycle, target});
  }
  /// In ascending order. For null, the returns.
  llvm::ArrayRef<ArrivalId> arrivalsAt(const llvm::BasicBlock *block) const {
    return arrivalsOfNode[block ? nodeOf(block) : cycles[wholeFunction].latch];
  }

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Arrival> arrivals;
  std::vector<Cycle> cycles;
  std::vector<NodeId> inPreorder;

private:
  std::vector<unsigned> placeNodes(const CycleForest &forest);
  void connect(NodeId from, NodeId destination, std::vector<bool> &isEntry);
  void findDominators(const std::vector<bool> &isEntry);
  void sortArrivals();

  std::vector<NodeId> nodeOfBlock;
  llvm::DenseMap<std::pair<CycleId, const llvm::BasicBlock *>, EdgeId> exits;
  std::vector<llvm::SmallVector<ArrivalId, 2>> arrivalsOfNode;
};

} // namespace lanewise::uniformity
