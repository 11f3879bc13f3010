// The bytes of memory that an instruction touches, for the race detector and the profile's counts.
#pragma once

#include "exec/interp/Counts.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

namespace lanewise::interp {

/// One lane's access to a contiguous range of bytes.
struct Access {
  AccessKind kind;
  /// The address space of the pointer's type, which may be the generic one.
  unsigned pointerSpace;
  uint64_t address, size;
  /// A profile splits the range into requests of this many bytes.
  uint64_t unit;
};
using Accesses = llvm::SmallVector<Access, 2>;

/// Whether it is a load, a store, an atomic update, a `memcpy`, a `memmove` or a `memset`.
bool accessesMemory(const llvm::Instruction &instruction);

/// The accesses of such an instruction in one lane, whose scalar operands `operand` gives by index.
/// All lanes get lists of the same length. Padding between the fields of a value is not touched.
Accesses accessesOf(const llvm::Instruction &instruction,
                    llvm::function_ref<uint64_t(unsigned)> operand);

} // namespace lanewise::interp
