// The private memory of a function in SSA form, so that what is stored there can be followed like
// any other value. A *slot* is an alloca, or a kernel's by-value argument, whose address is not
// given away, except to functions that only read through it. It is cut into *cells* where accesses
// at known offsets begin and end.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace lanewise::uniformity {

using VersionId = uint32_t;

/// An SSA value of one cell: its contents from some write, or some merge, until the next.
struct CellVersion {
  enum Kind : uint8_t {
    Uninitialized,
    /// The contents of a kernel's by-value argument at the launch.
    Argument,
    /// `writer` is a store that fills just this cell.
    Stored,
    /// `writer` fills this cell and others.
    Overwritten,
    /// `writer` may change part of the cell, or none of it; the rest is still `previous`.
    Updated,
    /// A phi of the versions in `incoming`, at the start of a block.
    Merged,
  };

  Kind kind;
  /// The type of every load and store that covers just this cell, if they have one.
  llvm::Type *type = nullptr;
  const llvm::Instruction *writer = nullptr;
  VersionId previous = 0;
  llvm::SmallVector<std::pair<const llvm::BasicBlock *, VersionId>, 2> incoming = {};
};

class Slots {
public:
  Slots() = default;
  explicit Slots(const llvm::Function &function);

  struct Read {
    llvm::SmallVector<VersionId, 1> versions;
    /// Whether this is a load of exactly one cell, with the cell's type.
    bool isWhole = false;
  };

  /// Returns the versions that a load or a copy reads, or null if it reads no slot.
  const Read *readBy(const llvm::Instruction &instruction) const;
  /// A cell that a callee can read, with its bytes counted from the pointer that it gets.
  struct Lent {
    int64_t begin, end;
    VersionId version;
  };
  /// Is empty unless the argument points into a slot that stays unchanged throughout the call.
  llvm::ArrayRef<Lent> lentBy(const llvm::Use &argument) const;
  /// The versions that an instruction writes, or that are merged at the start of a block.
  llvm::ArrayRef<VersionId> definedBy(const llvm::Value &instructionOrBlock) const;

  /// Version 0 is the only Uninitialized one, and version 1 the only Argument.
  std::vector<CellVersion> versions;

private:
  friend class SlotBuilder;
  llvm::DenseMap<const llvm::Instruction *, Read> reads;
  llvm::DenseMap<const llvm::Use *, std::vector<Lent>> loans;
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<VersionId, 1>> definitions;
};

} // namespace lanewise::uniformity
