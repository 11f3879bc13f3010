// Supports `half` on devices that cannot compute with it.
#pragma once

#include "spirv-format/Profile.h"

#include <llvm/IR/Module.h>

namespace lanewise::spirv {

/// Whether the instruction treats a half as a number, instead of just moving its 16 bits.
bool computesWithHalf(const llvm::Instruction &instruction);

/// Without the capability Float16, computes in floats where that gives the same result. If only
/// conversions of halves then remain, they become vload_half and vstore_half, which all OpenCL
/// devices have, or integer arithmetic for Vulkan.
void avoidHalfArithmetic(llvm::Module &module, const Profile &profile);

} // namespace lanewise::spirv
