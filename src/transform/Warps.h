// Gives a target what CUDA promises and OpenCL does not: warps of 32 that run in step, and barriers
// that do not wait for threads that have exited.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// What a target supports without emulation.
struct WarpSupport {
  /// Subgroups of 32.
  bool warps = true;
  /// A barrier that a work-item misses because it has returned does no harm.
  bool exits = true;
  /// A warp that polls memory does not keep the later warps of its block from running.
  bool progress = true;
};

/// For a target that runs warps in lockstep. It refuses a kernel that needs more, and does nothing
/// but for a CUDA kernel, which must be inlined and in SSA form. Afterwards that has no call of
/// `warp_mask`, and requires a subgroup size only if it still uses subgroups.
llvm::Error lowerWarps(llvm::Function &kernel, WarpSupport target);

/// The first and the last step of `lowerWarps`, for a target that adds steps between them.
void prepareWarps(llvm::Function &kernel);
llvm::Error runWarpsInLockstep(llvm::Function &kernel, WarpSupport target);

void removeWarpMasks(llvm::Function &kernel);

/// Whether some threads may exit before a barrier in a way that the target gets wrong. A target
/// with `WarpSupport::exits` still does if a part of a warp writes memory and then exits: the rest
/// of the warp may pass the barrier before that write.
bool exitsNeedRounds(llvm::Function &kernel, WarpSupport target);

} // namespace lanewise
