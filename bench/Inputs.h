// What the benchmarks of passes share: their inputs, and a clock.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <vector>

namespace lanewise::bench {

/// A file of LLVM IR as it is, or all the .ll and .bc files under a folder.
llvm::Expected<std::vector<std::unique_ptr<llvm::Module>>> readModules(llvm::StringRef path,
                                                                       llvm::LLVMContext &context);

double millisecondsOf(llvm::function_ref<void()> work);

} // namespace lanewise::bench
