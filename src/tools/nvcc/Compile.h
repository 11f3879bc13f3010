// From one source file to an object file, or to its preprocessed text.
#pragma once

#include "tools/nvcc/Session.h"

namespace lanewise::nvcc {

/// `c`, `c++` or `cu`, or nothing for a file that goes to the linker.
llvm::StringRef languageOf(const Options &options, llvm::StringRef path);

/// An empty `output` is standard output, for preprocessing.
llvm::Error compile(Session &session, const std::string &source, const std::string &output);

} // namespace lanewise::nvcc
