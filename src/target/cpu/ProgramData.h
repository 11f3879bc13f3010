// Separates the variables that a program's kernels share (`programDataMetadata`) from their code.
// Each kernel is compiled alone, and more than once, so none of them can define these variables.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise::cpu {

/// A module that only defines them, with symbols that start with `variablePrefix`. Null if there
/// are none.
std::unique_ptr<llvm::Module> extractProgramData(const llvm::Module &program);

/// Makes a module refer to those symbols. A constant keeps its value for the optimizer.
void referToProgramData(llvm::Module &module);

} // namespace lanewise::cpu
