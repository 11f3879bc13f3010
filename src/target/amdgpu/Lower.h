// Replaces the builtins of kernel IR with AMDGPU's intrinsics.
#pragma once

#include "target/amdgpu/Processor.h"

namespace lanewise::amdgpu {

/// In kernel IR. Uses the instructions that are accurate enough, and the library for the rest.
llvm::Error lowerMath(llvm::Module &module);

/// In kernel IR. What is left of images and samplers afterwards is for `resolveDescriptors`.
void lowerImages(llvm::Function &function, const Processor &processor);

/// All the others, after `adoptConventions`. The function's calls must be inlined.
llvm::Error lowerBuiltins(llvm::Function &function, const Processor &processor,
                          unsigned subgroupSize);

/// Makes `printf` append to the buffer that ROCm's OpenCL runtime passes as a hidden argument.
void lowerPrintf(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace lanewise::amdgpu
