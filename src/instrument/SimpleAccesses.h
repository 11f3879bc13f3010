// Reduces the ways in which a kernel touches memory to loads, stores and atomics of at most
// `probe::largestAccess` bytes, each of a scalar or a vector.
#pragma once

#include <llvm/IR/Instructions.h>

namespace lanewise {

/// Expands `memcpy` and its kin, and splits aggregates and long vectors. It leaves the fills of
/// `markUnsetVariables`.
void simplifyAccesses(llvm::Function &kernel);

/// For `p->x`, clang loads the whole vector. This loads only the components that the source names.
void narrowComponentLoads(llvm::Function &kernel);

/// Marks what copies a whole struct, in a way that SROA and `simplifyAccesses` pass on to the
/// parts.
void markCopies(llvm::Function &kernel);
bool isPartOfCopy(const llvm::Instruction &store);

/// SROA deletes an access to a private array at a constant offset that is out of bounds. This makes
/// such an offset opaque.
void hideConstantOverruns(llvm::Function &kernel);

/// The type and the alignment of what a load, a store or an atomic accesses.
llvm::Type *accessedType(const llvm::Instruction &access);
llvm::Align accessAlignment(const llvm::Instruction &access);
/// Null if the instruction is none of these.
llvm::Value *accessedAddress(llvm::Instruction &instruction);

} // namespace lanewise
