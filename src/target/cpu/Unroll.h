// Chooses the loops that LLVM is to unroll.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Lifts the bans on unrolling, which clang puts on every loop and which authors write for a GPU's
/// sake. Asks for a loop that indexes a private array to be unrolled whole even if it is large,
/// since the array can then live in registers.
void allowUnrolling(llvm::Function &function);

/// Unrolls by `block` each loop in which every lane walks along a row of its own. The vectorizer
/// then joins a lane's accesses into one, and transposes, instead of gathering each element:
///
///     for (k) sum += a[x][k];     =>     for (k += 4) { float4 t = a[x][k..k+3]; sum += t.x; ... }
///
/// `function` is the code of one lane.
void unrollForBlocks(llvm::Function &function, unsigned block);

} // namespace lanewise::cpu
