// The code between barriers, and how much of it may be copied.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::cpu {

/// Region 0 starts at the function's entry, and each other region starts after a barrier.
using RegionIndex = uint32_t;

/// One loop over the group's vectors, which runs one of its regions each time that it is entered.
struct VectorLoop {
  llvm::SmallVector<RegionIndex, 1> regions;
  /// The blocks that those regions reach without passing a barrier.
  llvm::SetVector<llvm::BasicBlock *> blocks;

  bool isShared() const { return regions.size() > 1; }
};

/// Assigns each region to a loop. `starts` holds the first block of each region.
///
/// A region with a loop of its own has the fastest code, but needs a copy of every block that it
/// reaches. Where barriers may be skipped, those copies add up to a quadratic size:
///
///     if (a) { barrier(); }   A;      // region 0 reaches A, B and C,
///     if (b) { barrier(); }   B;      // and so does region 1
///     if (c) { barrier(); }   C;
///
/// So the regions that consist mostly of other regions' code share one loop, with one copy of each
/// block. The size of all loops together is linear in that of the function. A kernel with very
/// many barriers also shares a loop among those regions that are likely to run least often.
std::vector<VectorLoop> planVectorLoops(llvm::ArrayRef<llvm::BasicBlock *> starts);

} // namespace lanewise::cpu
