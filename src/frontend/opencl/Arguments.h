// The command line that clang gets.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace lanewise {

/// Arguments for `clang -cc1`, less the input. Fails on a flag that is not for OpenCL programs.
llvm::Expected<std::vector<std::string>> clangArguments(llvm::ArrayRef<std::string> flags);

} // namespace lanewise
