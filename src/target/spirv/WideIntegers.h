// Arithmetic on integers that are held as two halves, of 32 or of 64 bits.
#pragma once

#include "target/spirv/Bits.h"

namespace lanewise::spirv {

/// Any integer operator but division and remainder.
Pair operateOnPairs(llvm::IRBuilderBase &builder, llvm::Instruction::BinaryOps opcode, Pair left,
                    Pair right);
llvm::Value *comparePairs(llvm::IRBuilderBase &builder, llvm::CmpInst::Predicate predicate,
                          Pair left, Pair right);

/// Computes a scalar operator, comparison or integer cast of 65 to 128 bits. Returns null for
/// division and for conversion to or from floats.
llvm::Value *expandWideInteger(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

} // namespace lanewise::spirv
