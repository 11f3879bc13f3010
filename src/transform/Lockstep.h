// Finds where running a warp in lockstep would break CUDA's independent thread scheduling.
//
// At a branch that splits a warp, lockstep runs one side up to the point of reconvergence, and
// holds the lanes of the other side meanwhile. That is wrong if the running lanes wait for them:
//
//     if (lane < 16) __syncwarp(); else __syncwarp();     // the two calls are one meeting
//     while (cas(lock, 0, 1) != 0);  exchange(lock, 0);   // the holder of the lock is held
//
// Held lanes cannot pass a barrier without the others, so only the code before the next barrier
// matters. In most kernels it has no such operation, whatever is known about the branch.
#pragma once

#include "ir/KernelIR.h"

namespace lanewise {

struct LockstepHazard {
  enum Kind : uint8_t {
    /// The held lanes may reach a matching warp operation or barrier.
    Meeting,
    /// They reach one that does not match, so that neither side can go on.
    Deadlock,
    /// They may write what a loop polls.
    Wait,
    /// A later warp writes what a loop polls. Only `findEvidentHazard` looks for this.
    WaitForWarp,
  };
  Kind kind;
  /// Ends in the branch that splits the warp.
  llvm::BasicBlock *split;
  /// The warp mask, barrier or poll at which the running lanes wait.
  llvm::Instruction *waits;
  /// What the held lanes would have to reach.
  llvm::Instruction *awaited;
};

/// A hazard for each branch that may have one. The kernel must be inlined and in SSA form.
std::vector<LockstepHazard> findHazards(llvm::Function &kernel, std::optional<Size3> localSize);

/// A hazard that makes the kernel hang or give wrong values in an ordinary launch, if it has one.
/// `warpsTakeTurns` says that a warp which polls does not keep later ones from running.
std::optional<LockstepHazard> findEvidentHazard(llvm::Function &kernel, bool warpsTakeTurns);

/// Subgroups that share a wave run in lockstep too. This fails if one evidently waits for another,
/// in a kernel of any language.
llvm::Error checkWaitsInSharedWave(llvm::Function &kernel, unsigned subgroupSize,
                                   unsigned waveSize);

} // namespace lanewise
