// Compiles host code with clang, in this process, so that it reads the same text as the device
// pass.
#pragma once

#include "tools/nvcc/Session.h"

namespace lanewise::nvcc {

/// `arguments` are for clang's driver, and make it compile or preprocess one file. Clang prints its
/// own messages.
llvm::Error runClang(const Session &session, Words arguments);

/// Those of gcc's flags that clang understands, and that would not turn its other warnings into
/// errors.
Words flagsForClang(llvm::ArrayRef<std::string> flags);

} // namespace lanewise::nvcc
