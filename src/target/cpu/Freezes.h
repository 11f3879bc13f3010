// Keeps `instcombine` from taking quadratic time over the `freeze` instructions of a large kernel.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Moves each `freeze` up through arithmetic, to the values that the arithmetic starts from:
///
///     a = load p                 a = freeze (load p)
///     b = add nsw a, 1     =>    b = add a, 1
///     c = freeze b
///
/// The vectorizer freezes each divergent condition. `instcombine` would move them in the same way,
/// but it walks the whole chain again for each. A function with few of them is left to it.
void hoistFreezes(llvm::Function &function);

} // namespace lanewise::cpu
