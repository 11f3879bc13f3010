// Turns the builtins that ask about the launch into reads of what a device provides.
#pragma once

#include "target/spirv/Interface.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise::spirv {

/// Each query is an input variable.
void lowerKernelQueries(llvm::Function &function);

/// What Vulkan has no variable for goes into the argument block of `interface`. If the device gets
/// each work-group as one row, its subgroups are runs of work-items as kernel IR defines them.
/// A function that is no kernel has no interface, and may ask nothing.
llvm::Error lowerShaderQueries(llvm::Function &function, KernelInterface *interface,
                               bool rowWorkGroups);

} // namespace lanewise::spirv
