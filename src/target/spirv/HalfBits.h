// Converts between floats and the bits of a half with integer arithmetic. GLSL.std.450's
// PackHalf2x16 will not do: it leaves the rounding open, and may flush denormals.
#pragma once

#include "ir/Builtins.h"

namespace lanewise::spirv {

/// From an i16 to a float.
llvm::Value *floatOfHalfBits(llvm::IRBuilderBase &builder, llvm::Value *bits);

/// From a float or a double to an i16.
llvm::Value *halfBitsOf(llvm::IRBuilderBase &builder, llvm::Value *number, Rounding rounding);

} // namespace lanewise::spirv
