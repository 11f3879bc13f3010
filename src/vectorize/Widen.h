// Widens one instruction under the current mask. Each function returns the instruction's scalar or
// wide form (vectorize/WideningState.h), or null if it has no result.
#pragma once

#include "vectorize/WideningState.h"

#include <llvm/IR/Instructions.h>

namespace lanewise {

/// Gives the wide version of a function of the kernel library.
using WideFunctions = llvm::function_ref<llvm::Function *(llvm::Function &)>;

/// Any instruction but a phi or a terminator.
llvm::Value *widenInstruction(WideningState &lanes, const llvm::Instruction &instruction,
                              WideFunctions wideFunctions);

llvm::Value *widenDivision(WideningState &lanes, const llvm::BinaryOperator &division);
llvm::Value *widenLoad(WideningState &lanes, const llvm::LoadInst &load);
void widenStore(WideningState &lanes, const llvm::StoreInst &store);
llvm::Value *widenAtomic(WideningState &lanes, const llvm::AtomicRMWInst &atomic);
llvm::Value *widenSubgroupOperation(WideningState &lanes, const llvm::CallInst &call);
llvm::Value *widenProbe(WideningState &lanes, const llvm::CallInst &call);

/// Emits a copy of the instruction with other operands.
llvm::Instruction *copyWith(WideningState &lanes, const llvm::Instruction &instruction,
                            llvm::function_ref<llvm::Value *(const llvm::Value &)> operand);

/// Scalarizes the instruction: runs it once for each active lane, in order. This always works.
llvm::Value *repeatForEachLane(WideningState &lanes, const llvm::Instruction &instruction);

} // namespace lanewise
