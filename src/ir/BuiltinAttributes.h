// What LLVM's passes get to know of a builtin's row.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Gives each declaration of `lw.*` the attributes of its row, whatever the input said.
void applyBuiltinAttributes(llvm::Module &module);

} // namespace lanewise
