// Makes clang's module read as the source does.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Clang makes a kernel a stub that calls a function with its body. This gives the body back.
void foldKernelStubs(llvm::Module &module);

} // namespace lanewise
