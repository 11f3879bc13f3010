// Finds the atomic and volatile accesses that reach local memory through generic pointers.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Gives such an access a pointer in the local address space, if it can reach nothing else. One
/// thread runs the whole work-group, so later passes take no lock for it. Where OpenCL C has a
/// generic address space, `atomic_fetch_add` and its like take generic pointers.
void exposeLocalAtomics(llvm::Function &function);

} // namespace lanewise::cpu
