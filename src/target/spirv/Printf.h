// Vulkan has no `printf`, so a kernel appends its operands to a buffer, and the host formats them.
#pragma once

#include "target/spirv/Interface.h"

#include <llvm/IR/Function.h>

namespace lanewise::spirv {

/// Fills in `interface->printing`. A format, and a string for `%s`, must be a literal or a choice
/// among literals, so SROA comes first. `interface` is null for a non-kernel, which cannot print.
llvm::Error printIntoBuffer(llvm::Function &function, KernelInterface *interface);

} // namespace lanewise::spirv
