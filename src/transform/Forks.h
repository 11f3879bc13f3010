// What the searches for the hazards of lockstep (Lockstep.h) have in common.
#pragma once

#include "transform/Lockstep.h"
#include "transform/WaitLoops.h"
#include "transform/WarpSplits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

namespace lanewise::lockstep {

using Blocks = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

/// A branch, the successors that the running and the held lanes take, and where they reconverge.
struct Fork {
  llvm::BasicBlock *split, *running, *held, *join;
};

struct KernelFacts {
  KernelFacts(llvm::Function &kernel, std::optional<Size3> localSize, bool wantsEvidence,
              unsigned lanes)
      : wantsEvidence(wantsEvidence), lanes(lanes), dominators(kernel), postDominators(kernel),
        loops(dominators), waits(findWaitLoops(kernel, loops)),
        splits(kernel, localSize, wantsEvidence) {}

  /// Null if the lanes reconverge only by returning.
  llvm::BasicBlock *joinOf(const llvm::BasicBlock &split) const {
    return postDominators.getNode(&split)->getIDom()->getBlock();
  }

  /// Only a hazard that is all but certain counts, and not every one that cannot be ruled out.
  const bool wantsEvidence;
  /// The threads that run in lockstep. Only `findWait` takes a number other than a warp's.
  const unsigned lanes;
  const llvm::DominatorTree dominators;
  const llvm::PostDominatorTree postDominators;
  const llvm::LoopInfo loops;
  const std::vector<WaitLoop> waits;
  WarpSplits splits;
};

bool isBarrier(const llvm::Instruction &instruction);

/// Visits the instructions from `starts` on. A path ends at `end`, and where `visit` is false.
void walk(llvm::ArrayRef<llvm::BasicBlock *> starts, const llvm::BasicBlock *end,
          llvm::function_ref<bool(llvm::Instruction &)> visit);

/// What the lanes that go to `start` may reach before they reconverge or pass a barrier.
Blocks sideOf(llvm::BasicBlock *start, const Fork &fork);

/// MeetingHazards.cpp has the first of these, and WaitHazards.cpp the others.
std::optional<LockstepHazard> findMeeting(KernelFacts &facts, const Fork &fork);
std::optional<LockstepHazard> findWait(KernelFacts &facts, const Fork &fork);
std::optional<LockstepHazard> findWaitForWarp(KernelFacts &facts, const Fork &fork);

} // namespace lanewise::lockstep
