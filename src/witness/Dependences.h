// Decides which of a kernel's expressions a trial can compute, and which of those it needs.
#pragma once

#include "witness/Slice.h"

#include <llvm/ADT/BitVector.h>

namespace lanewise::witness {

/// What a Slice is laid out from.
struct Dependences {
  Dependences(const llvm::Function &kernel, const KnownLaunch &launch,
              const ControlDependence &control);

  /// Of the condition of the branch that ends the block, if it has one.
  uint8_t originsOf(const llvm::BasicBlock &block) const;

  /// The reachable blocks, in reverse post-order.
  std::vector<const llvm::BasicBlock *> order;
  std::vector<Node> nodes;
  llvm::DenseMap<const llvm::BasicBlock *, NodeId> conditions;
  /// Without the accesses whose addresses are not known.
  llvm::DenseMap<const llvm::BasicBlock *, std::vector<Event>> events;
  llvm::BitVector neededNodes;
  llvm::DenseSet<const llvm::BasicBlock *> neededBranches;

private:
  using Blocks = llvm::SmallVector<const llvm::BasicBlock *, 2>;

  void findChoosers(const llvm::Function &kernel);
  void spreadOrigins();
  void selectEvents();
  void markNeeded();
  bool isFree(NodeId node, unsigned depth = 0) const;

  const ControlDependence &control;
  /// For a block with phis, the branches that choose between their inputs.
  llvm::DenseMap<const llvm::BasicBlock *, Blocks> choosers;
};

} // namespace lanewise::witness
