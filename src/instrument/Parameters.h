// Gives a kernel a parameter through which its instrumentation reaches the host.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Returns the function that takes the place of the kernel, which nothing may call.
llvm::Function &appendBufferParameter(llvm::Function &kernel, unsigned space, llvm::StringRef name);

} // namespace lanewise
