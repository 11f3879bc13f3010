// Rewrites a CUDA kernel so that all its work-items meet at the same barriers, whatever they do.
//
// The kernel is cut at each place where a work-item waits for others. In a round, each work-item
// that may go on runs to its next such stop, or to its end. Then all meet, also those that have
// ended, and agree through local memory on who goes on:
//
// - In each warp, the lanes at its earliest warp operation. They exchange their operands there.
// - Those at a barrier, once no warp operation is left in the work-group.
//
// Stops are ordered so that loops are contiguous, and lanes also stop at the end of an iteration.
// The lanes that do an operation together are therefore those of maximal convergence.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Answers the queries about subgroups from the local id. Fails on a subgroup operation that
/// `runInRounds` cannot emulate.
llvm::Error emulateWarpQueries(llvm::Function &kernel);

/// With `emulatesWarps`, ballots, shuffles and subgroup barriers are stops too, and disappear.
void runInRounds(llvm::Function &kernel, bool emulatesWarps);

} // namespace lanewise
