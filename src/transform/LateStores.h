// Finds the CUDA kernels in which a GPU could run a thread's store after a barrier that waits for
// it.
//
// A barrier waits for the threads that exit instead of reaching it, and so for their stores. But a
// warp runs the two sides of a branch in either order, and LLVM sees no path from such a store to
// the loads behind the barrier. Its passes also move stores to the side that exits:
//
//     if (c) *p = 1;  if (c) return;  __syncthreads();          // by jump threading
//     for (...) if (++*p == n) return;  __syncthreads();        // by promoting *p to a register
#pragma once

#include "ir/Builtins.h"

#include <llvm/IR/Function.h>

namespace lanewise {

/// Whether a part of a warp may exit before a call of the builtin `barrier`, with a store that is
/// on its way out or could be moved there. The kernel must be inlined and in SSA form.
bool exitMayDelayStore(llvm::Function &kernel, BuiltinId barrier);

} // namespace lanewise
