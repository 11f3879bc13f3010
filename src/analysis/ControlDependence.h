// Finds out whether work-items reach a block together: they do unless the block is control
// dependent (Ferrante, Ottenstein and Warren, TOPLAS 1987) on a divergent branch, directly or
// transitively. Every loop that has an exit is assumed to end.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/CycleInfo.h>

namespace lanewise {

/// A terminator at which work-items diverge, and whether it can leave a loop around the operation.
struct DivergentBranch {
  const llvm::Instruction *branch = nullptr;
  bool leavesLoop = false;
};

class ControlDependence {
public:
  /// With `excusesReturns`, nobody waits for a work-item that has returned, as in CUDA.
  ControlDependence(const llvm::Function &function, bool excusesReturns);

  using Blocks = llvm::SmallVector<const llvm::BasicBlock *, 2>;
  using BlockSet = llvm::DenseSet<const llvm::BasicBlock *>;
  using BlockTest = llvm::function_ref<bool(const llvm::BasicBlock &)>;

  /// Finds the nearest branch that can send only some work-items to `block`. `diverges` tells
  /// whether they may go different ways at the end of a block.
  std::optional<DivergentBranch> divergenceBefore(const llvm::BasicBlock &block,
                                                  BlockTest diverges) const;

  /// The blocks that `block` is directly control dependent on.
  Blocks decidersOf(const llvm::BasicBlock &block) const;
  /// The blocks that one which passes the test depends on, directly or transitively.
  BlockSet decidersOf(BlockTest test) const;
  /// The blocks that depend on one which passes the test, directly or transitively.
  BlockSet dependentsOf(BlockTest test) const;
  /// The immediate post-dominator. Null is the function's exit.
  const llvm::BasicBlock *joinOf(const llvm::BasicBlock &block) const;
  /// The distinct successors, without those that only abort. Null is the function's exit.
  Blocks waysOutOf(const llvm::BasicBlock &block) const;
  /// Whether every path from the block ends in a trap.
  bool aborts(const llvm::BasicBlock &block) const { return nodes[nodeOf.at(&block)].aborts; }
  bool isReachable(const llvm::BasicBlock &block) const { return nodeOf.contains(&block); }
  const llvm::CycleInfo &cycleInfo() const { return cycles; }

private:
  struct BlockNode {
    const llvm::BasicBlock *block = nullptr;
    llvm::SmallVector<unsigned, 2> successors = {};
    /// The nodes that it is control dependent on.
    llvm::SmallVector<unsigned, 2> deciders = {};
    unsigned join = exit;
    bool aborts = false;
  };
  using Neighbours = std::vector<llvm::SmallVector<unsigned, 2>>;

  /// The blocks that are one or more steps away from a block that passes the test.
  BlockSet closureOf(BlockTest test, const Neighbours &steps) const;

  /// Returns, for each node, whether it is a goal or has a path to one.
  std::vector<bool> leadingTo(llvm::function_ref<bool(unsigned)> isGoal) const;
  std::vector<llvm::SmallVector<unsigned, 2>> predecessors() const;
  bool isEndless(const llvm::Cycle &cycle) const;
  void dropAborts();
  void dropReturns(const llvm::Function &function);
  void endEndlessCycles();
  void findDeciders();
  void findSkippers(unsigned target, const llvm::Cycle &cycle);

  /// All returns lead to this node, which has no block.
  static constexpr unsigned exit = 0;
  std::vector<BlockNode> nodes;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> nodeOf;
  llvm::CycleInfo cycles;
};

} // namespace lanewise
