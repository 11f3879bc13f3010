// The nested cycles of a function, reducible or not, by Havlak's algorithm ("Nesting of Reducible
// and Irreducible Loops", TOPLAS 1997). The search order is LLVM's, so the headers are too.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

namespace lanewise::uniformity {

/// Blocks go by their numbers, and their edges are copied: on a large function, each further walk
/// over the IR would cost more in cache misses than the work that is done on the way.
struct CycleForest {
  explicit CycleForest(const llvm::Function &function);

  struct Entry {
    const llvm::BasicBlock *block = nullptr;
    /// Its part of `targets`.
    unsigned firstTarget = 0, targetCount = 0;
    /// The header of the innermost cycle around the block, other than the one that it heads.
    std::optional<unsigned> enclosing;
    bool returns = false;
    bool isReachable = false;
    bool isHeader = false;
    /// The cycle that it heads has another entry.
    bool isIrreducible = false;
  };

  llvm::ArrayRef<unsigned> successorsOf(unsigned block) const {
    return llvm::ArrayRef(targets).slice(entries[block].firstTarget, entries[block].targetCount);
  }

  std::vector<Entry> entries;
  std::vector<unsigned> targets;
  /// The reachable blocks. A header comes before the rest of its cycle.
  std::vector<unsigned> reversePostOrder;
};

} // namespace lanewise::uniformity
