// `threadIdx`, `blockIdx`, `blockDim` and `gridDim` are declared as ordinary variables, so that a
// program can copy them and deduce their types. They have no memory.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Turns a load of a component into a read of its register. Any other use gets the address of a
/// local copy.
void readPlacesFromRegisters(llvm::Module &module);

} // namespace lanewise
