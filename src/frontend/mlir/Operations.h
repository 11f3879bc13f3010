// The operations of the math and gpu dialects as builtins.
//
// Each function builds before the call to a stand-in, and returns what replaces it: for a call
// without a result, any value. It returns null for an operation that is not supported.
#pragma once

#include "frontend/mlir/Generic.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::mlir {

llvm::Value *expandMath(llvm::IRBuilderBase &builder, const Operation &operation,
                        llvm::CallInst &call);

llvm::Value *expandGpu(llvm::IRBuilderBase &builder, const Operation &operation,
                       llvm::CallInst &call);

/// How many lanes of a subgroup the operation names as taking part, or 0.
uint64_t lanesNeeded(const Operation &operation, const llvm::CallInst &call);

using Expansion = llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)>;

/// Builds an array or a vector of type `result` from what `expand` makes of the operands' elements.
llvm::Value *forEachElement(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> operands,
                            llvm::Type *result, Expansion expand);

} // namespace lanewise::mlir
