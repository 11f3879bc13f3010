// Arithmetic on integers of 65 to 128 bits.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::spirv {

/// Computes a scalar operator, comparison or integer cast on 64-bit halves. Returns null for
/// division and for conversion to or from floats.
llvm::Value *expandWideInteger(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace lanewise::spirv
