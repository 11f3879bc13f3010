// Closes the gaps between what a kernel may do and what LLVM's optimizer assumes.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Every target runs this first, before inlining and before any pass.
void keepKernelSemantics(llvm::Module &module);

} // namespace lanewise
