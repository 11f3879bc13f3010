// Gives masked loads and stores a plain twin, for when every lane is active.
//
// A guard such as `if (id < n)` passes whole in nearly all vectors. Processors prefetch less well
// for masked accesses, and without AVX-512 a masked store takes dozens of cycles.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// With `masksAreCheap`, it does so only for buffers in global memory.
void addFullVectorPaths(llvm::Function &function, bool masksAreCheap);

} // namespace lanewise::cpu
