// Takes one kernel out of its module.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace lanewise {

/// The root, and the functions, variables and other constants that it refers to, to any depth.
llvm::SetVector<const llvm::Constant *> constantsReachedFrom(const llvm::GlobalObject &root);

/// A new module in the same context, with a copy of the kernel and of what it refers to. Only the
/// kernel is visible from outside it.
std::unique_ptr<llvm::Module> extractKernel(const llvm::Function &kernel);

} // namespace lanewise
