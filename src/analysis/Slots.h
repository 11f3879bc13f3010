// The private memory of a function in SSA form, so that what is stored there can be followed like
// any other value. A *slot* is an alloca, or a kernel's by-value argument, whose address is not
// given away. It is cut into *cells* where accesses at known offsets begin and end.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace lanewise::uniformity {

using VersionId = uint32_t;

/// The contents of one cell from some point on.
struct Version {
  enum Kind : uint8_t {
    Uninitialized,
    /// As the host passed it.
    Argument,
    /// `writer` is a store that fills just this cell.
    Stored,
    /// `writer` fills this cell and others.
    Overwritten,
    /// `writer` may change some of `previous`.
    Updated,
    /// What `incoming` brings to the start of a block.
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
    /// It is a load of just one cell, with the cell's type.
    bool isWhole = false;
  };

  /// Null unless a load or a copy reads a slot.
  const Read *readBy(const llvm::Instruction &instruction) const;
  /// The versions that an instruction writes, or that are merged at the start of a block.
  llvm::ArrayRef<VersionId> definedBy(const llvm::Value &instructionOrBlock) const;

  /// The first two are the only ones of their kinds: Uninitialized, then Argument.
  std::vector<Version> versions;

private:
  friend class SlotBuilder;
  llvm::DenseMap<const llvm::Instruction *, Read> reads;
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<VersionId, 1>> definitions;
};

} // namespace lanewise::uniformity
