// Reads the launches of a CUDA file's kernels from its host code.
#pragma once

#include "ir/KnownLaunches.h"

#include <clang/AST/Decl.h>

namespace lanewise {

/// Gives each kernel the launches that the file has for it.
void describeLaunches(
    const clang::ASTContext &tree,
    llvm::ArrayRef<std::pair<llvm::Function *, const clang::FunctionDecl *>> kernels);

} // namespace lanewise
