// Lets the lanes of a warp make progress independently, where lockstep would not do (Lockstep.h).
//
// A *stop* is a masked warp operation, a barrier, or a `yield` on the back edge of a loop that
// polls. The kernel runs in lockstep as before, but a stop after a hazard first tests that every
// lane that it may wait for is there. If not, its lanes *park*: they record the stop, and leave for
// a second copy of the code, in which each stop returns to a scheduler:
//
//     while (some lane has not ended) {
//       lanes at a warp operation go on once their mask is complete, and exchange their operands;
//       lanes that poll go on, after the other warps have had a turn;
//       if none goes on: pass the barrier if all are at one, and else report a deadlock;
//       run each lane that goes on from its stop to its next one;
//     }
//
// Lanes at the same stop run as one vector. A warp that never parks keeps its uniform values and
// contiguous accesses, which the scheduler's loop loses.
#pragma once

#include "transform/Lockstep.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// Adds the scheduler, and leaves the calls of `warp_mask` without a meaning. With
/// `checksEveryBarrier`, lanes also park at any barrier that a part of their warp is missing from.
/// `deadlock` emits the report.
void scheduleLanes(llvm::Function &kernel, llvm::ArrayRef<LockstepHazard> hazards,
                   bool checksEveryBarrier,
                   llvm::function_ref<void(llvm::IRBuilderBase &)> deadlock);

} // namespace lanewise
