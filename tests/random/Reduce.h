// Shrinks a failing kernel to one that a person can read.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>

#include <string>

namespace lanewise::test {

// Each is empty if the check (see Trial.h) passes. Otherwise it has the smallest kernel found that
// fails with the same kind of failure, after that kernel's failure.

/// Drops lines, and blocks whose braces end and start lines.
std::string reducedFailure(const std::string &source,
                           llvm::function_ref<std::string(const std::string &)> check);

/// Drops instructions and edges.
std::string reducedFailure(const llvm::Module &module,
                           llvm::function_ref<std::string(const llvm::Module &)> check);

} // namespace lanewise::test
