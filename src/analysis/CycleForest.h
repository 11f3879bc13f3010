// The nested cycles of a function, reducible or not, by Havlak's algorithm ("Nesting of Reducible
// and Irreducible Loops", TOPLAS 1997). The search order is LLVM's, so the headers are too.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::uniformity {

/// The vectors are indexed by block number.
struct CycleForest {
  explicit CycleForest(const llvm::Function &function);

  struct Entry {
    /// The header of the innermost cycle around the block, other than the one that it heads.
    const llvm::BasicBlock *enclosing = nullptr;
    bool isReachable = false;
    bool isHeader = false;
    /// The cycle that it heads has another entry.
    bool isIrreducible = false;
  };

  const Entry &operator[](const llvm::BasicBlock *block) const {
    return entries[block->getNumber()];
  }

  std::vector<Entry> entries;
  /// The reachable blocks. A header comes before the rest of its cycle.
  std::vector<const llvm::BasicBlock *> reversePostOrder;
};

} // namespace lanewise::uniformity
