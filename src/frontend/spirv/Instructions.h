// Translates the instructions that are not control flow. Each family has a file of its own.
#pragma once

#include "frontend/spirv/Decoder.h"

namespace lanewise::spirv {

/// Translates the current statement and binds its result.
void translateInstruction(Decoder &in);

/// What a family returns: nothing if the current statement is not one of its own, and else the
/// result. That is null if there is none, or if the family has called `Decoder::define` itself.
using Handled = std::optional<llvm::Value *>;

Handled translateUnmodelled(Decoder &in);
Handled translateArithmetic(Decoder &in);
Handled translateComparison(Decoder &in);
Handled translateBits(Decoder &in);
Handled translateConversion(Decoder &in);
Handled translateConstant(Decoder &in);
Handled translateComposite(Decoder &in);
Handled translateMatrix(Decoder &in);
Handled translateMemory(Decoder &in);
Handled translateAtomic(Decoder &in);
Handled translateSynchronization(Decoder &in);
Handled translateGroup(Decoder &in);
Handled translateImage(Decoder &in);
Handled translateExtended(Decoder &in);

/// `OpCompositeConstruct`, and the constants that have the same operands.
llvm::Value *construct(Decoder &in);
/// An atomic on the result of `OpImageTexelPointer`. `expected` is null except for
/// compare-and-swap.
llvm::Value *imageAtomic(Decoder &in, const IdValue &texel, llvm::AtomicRMWInst::BinOp operation,
                         llvm::Value *data, llvm::Value *expected);

} // namespace lanewise::spirv
