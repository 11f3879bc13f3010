// The members of the structs that a kernel takes, in OpenCL C and CUDA.
#pragma once

#include <llvm/IR/Function.h>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace lanewise {

/// Records the layout (abi/Members.h) of each parameter that is a struct or points to structs.
void describeMembers(const clang::FunctionDecl &declaration, llvm::Function &kernel);

} // namespace lanewise
