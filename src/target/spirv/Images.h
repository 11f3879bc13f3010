// Rewrites image operations as those that OpenCL or Vulkan has.
#pragma once

#include "target/spirv/Interface.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise::spirv {

/// Afterwards every operation has 32-bit data, and a store has all four channels.
void widenImageData(llvm::Function &function);

/// Fails on an operation that OpenCL does not have.
llvm::Error lowerKernelImages(llvm::Function &function);

/// Afterwards each image and sampler is a `Primitive::Descriptor` in the entry block, and
/// `interface` says what the host binds to it. A function that is no kernel has no interface, and
/// may use no image.
llvm::Error lowerShaderImages(llvm::Function &function, KernelInterface *interface,
                              const Profile &profile);

} // namespace lanewise::spirv
