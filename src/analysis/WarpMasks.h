// Questions about CUDA's `_sync` operations, each of which is a `warp_mask` and the call after it.
#pragma once

#include <llvm/IR/Instructions.h>

namespace lanewise {

/// The ballot, shuffle or subgroup barrier that a call of `warp_mask` is for, or else that call.
const llvm::Instruction *maskedOperation(const llvm::Instruction &mask);

/// The call of `warp_mask` for a ballot, shuffle or subgroup barrier, or null if it has none.
const llvm::Instruction *maskOf(const llvm::Instruction &operation);

/// Whether two calls of `warp_mask` are for the same builtin, so that lanes can meet at them.
bool areSameOperation(const llvm::Instruction &mask, const llvm::Instruction &other);

/// Whether the two are the same expression of the same values, which no pass has merged yet.
bool computeSame(const llvm::Value &left, const llvm::Value &right);

/// A Boolean without the conversions and negations around it.
struct Condition {
  const llvm::Value *value;
  bool isNegated = false;
};
Condition conditionOf(const llvm::Value &value);

/// True if the two conditions always agree, false if they never do, and empty if that is unknown.
std::optional<bool> agree(Condition left, Condition right);

} // namespace lanewise
