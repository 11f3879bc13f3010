// Gives a target what CUDA promises and OpenCL does not: warps of 32 that run in step, and barriers
// that do not wait for threads that have exited.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// What a target has by itself.
struct WarpSupport {
  /// Subgroups of 32.
  bool warps = true;
  /// A barrier that a work-item misses because it has returned does no harm.
  bool exits = true;
};

/// For a CUDA kernel that is inlined and has its variables in registers; it leaves others alone.
/// Afterwards there is no `warp_mask`, and a subgroup size is required only if it matters.
llvm::Error lowerWarps(llvm::Function &kernel, WarpSupport target);

} // namespace lanewise
