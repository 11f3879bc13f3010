// Keeps it visible, through SROA, that a private variable starts without a value. LLVM's `undef`
// would not do: a phi of it and another value is folded to that value.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Fills each variable, as the function starts, with a *marker*: an opaque byte of its own.
void markUnsetVariables(llvm::Function &function);

/// The variable's name if the value is a marker.
std::optional<llvm::StringRef> unsetVariableOf(const llvm::Value &value);
/// Whether the instruction is such a fill that SROA has left.
bool isUnsetFill(const llvm::Instruction &instruction);

/// Erases the fills, and makes the markers zero.
void removeUnsetMarkers(llvm::Function &kernel);

} // namespace lanewise
