// Turns copies and fills into the loads and stores that they stand for.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Expands `memcpy`, `memmove` and `memset`, in words where size and alignment allow, and removes
/// lifetime markers.
void expandMemoryIntrinsics(llvm::Function &function);

} // namespace lanewise
