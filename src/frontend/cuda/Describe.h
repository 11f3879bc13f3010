// Records in the IR what only the source says: the names and types that a host sees.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

namespace lanewise {

/// Prints names and types as a user would write them.
clang::PrintingPolicy policyOf(const clang::ASTContext &tree);

/// With namespaces and template arguments, and on request with the types of its parameters.
std::string sourceNameOf(const clang::FunctionDecl &function, bool withParameters);

/// Adds the metadata that clang gives an OpenCL kernel.
void describeKernel(const clang::FunctionDecl &declaration, llvm::Function &kernel);

/// Adds `variableMetadata` and, for a `__managed__` variable, an empty `managedMetadata`.
void describeVariable(const clang::VarDecl &declaration, llvm::GlobalVariable &variable);

} // namespace lanewise
