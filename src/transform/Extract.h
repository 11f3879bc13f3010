// Takes one kernel out of its module.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

namespace lanewise {

/// A new module in the same context, with a copy of the kernel and of what it refers to. Only the
/// kernel is visible from outside it.
std::unique_ptr<llvm::Module> extractKernel(const llvm::Function &kernel);

} // namespace lanewise
