// The refinements that look at the shape of an expression, and not only at its operands' facts.
#pragma once

#include "analysis/Fact.h"

namespace lanewise::uniformity {

/// An operand's operand, a constant or such that the instruction always equals; or null.
const llvm::Value *equivalentOf(const llvm::Instruction &instruction);

/// The scope of a difference or an equality, once what its two sides share is taken out:
/// `(t ^ a) == (t ^ b)`, or `(t + a) * b - t * b`.
Scope scopeAfterFactoring(const llvm::Instruction &instruction,
                          llvm::function_ref<Fact(const llvm::Value *)> factOf);

} // namespace lanewise::uniformity
