// Widening one instruction under the current mask. Each function returns the instruction's form
// (vectorize/Lanes.h), or null if it has no result.
#pragma once

#include "vectorize/Lanes.h"

#include <llvm/IR/Instructions.h>

namespace lanewise {

/// Gives the wide version of a function of the kernel library.
using WideFunctions = llvm::function_ref<llvm::Function *(llvm::Function &)>;

/// Any instruction but a phi or a terminator.
llvm::Value *widenInstruction(Lanes &lanes, const llvm::Instruction &instruction,
                              WideFunctions wideFunctions);

llvm::Value *widenDivision(Lanes &lanes, const llvm::BinaryOperator &division);
llvm::Value *widenLoad(Lanes &lanes, const llvm::LoadInst &load);
void widenStore(Lanes &lanes, const llvm::StoreInst &store);
llvm::Value *widenAtomic(Lanes &lanes, const llvm::AtomicRMWInst &atomic);
llvm::Value *widenSubgroupOperation(Lanes &lanes, const llvm::CallInst &call);

/// Emits a copy of the instruction with other operands.
llvm::Instruction *copyWith(Lanes &lanes, const llvm::Instruction &instruction,
                            llvm::function_ref<llvm::Value *(const llvm::Value &)> operand);

/// Runs the instruction once for each active lane, in order. This suits any instruction.
llvm::Value *repeatForEachLane(Lanes &lanes, const llvm::Instruction &instruction);

} // namespace lanewise
