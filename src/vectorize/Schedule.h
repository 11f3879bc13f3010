// The order in which a vector visits blocks: partial linearization (Moll and Hack, PLDI 2018).
//
// Steps are in topological order, with each loop and each dominator subtree in one piece. A
// uniform branch stays a branch. A divergent one goes to its first target and leaves the others
// *pending*: lanes may wait there, so control passes through them before any later step. Every
// lane is at the current step or waits at a pending one.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

namespace lanewise {

class Lanes;

using StepIndex = unsigned;

struct Step {
  /// Null for the step that ends a loop's iteration, which its back edge leads to.
  const llvm::BasicBlock *block = nullptr;
  /// The nearest step that dominates this one and is in no loop that this one is outside of.
  /// For the end of a loop, that is its header.
  StepIndex parent = 0;
  llvm::SmallVector<StepIndex, 2> children;
  /// Where the block's successors are.
  llvm::SmallVector<StepIndex, 2> successors;
  bool isHeader = false;
  /// For a header: some lanes may leave the loop while others go on.
  bool losesLanes = false;
  bool branchesUniformly = true;

  /// Where control goes: for each successor of a uniform branch, or once for a divergent one.
  llvm::SmallVector<StepIndex, 2> next;
  /// Where control goes instead of this step when no lane is here.
  std::optional<StepIndex> skipTo;
  /// The step whose lanes these are. It is this step itself if edges have to compute the mask.
  StepIndex maskSource = 0;
  /// Whether lanes can arrive at different times, so that each edge must blend what it brings.
  bool collects = false;
  /// Whether the step's code runs only with at least one lane.
  bool hasLanes = true;
};

/// The function must be normalized (transform/Normalize.h).
std::vector<Step> schedule(llvm::Function &function, const Lanes &lanes);

} // namespace lanewise
