// Ends a loop over a work-group's vectors at the first one that has nothing to do, if no later one
// can have. In each step of a tree reduction, most vectors are idle:
//
//     for (v : vectors)                          for (v : vectors)
//       if (any(id(v) < half)) BODY;      =>       if (any(id(v) < half)) BODY; else break;
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// `function` is an optimized group function. Nothing here is particular to the loops over vectors,
/// so it applies to any loop whose iterations are provably idle from some one on.
void skipIdleVectors(llvm::Function &function);

} // namespace lanewise::cpu
