// Turns copies and fills into the loads and stores that they stand for.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

namespace lanewise {

/// Expands `memcpy`, `memmove` and `memset`, in words where size and alignment allow, and removes
/// lifetime markers.
void expandMemoryIntrinsics(llvm::Function &function);

/// Replaces one call, by accesses of at most `largest` bytes. Past four, they are vectors of i32.
void expandMemoryIntrinsic(llvm::MemIntrinsic &call, llvm::Align largest);

} // namespace lanewise
