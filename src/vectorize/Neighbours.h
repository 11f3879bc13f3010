// Combines a lane's accesses to adjacent scalars, such as `p[i].x` and `p[i].y`, or `a[k]` and
// `a[k + 1]` in an unrolled loop. One short vector for each lane, and a transpose, then replace a
// gather for each scalar.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/BasicBlock.h>

namespace lanewise {

using VaryingValues = llvm::DenseSet<const llvm::Value *>;

/// A load or a store that is neither atomic nor volatile.
bool isSimpleAccess(const llvm::Instruction &instruction);
/// An integer or a float of 8, 16, 32 or 64 bits.
bool isNumber(const llvm::Type &type);

/// Only the accesses in `varying` are combined. Those that this erases are removed from it.
void joinNeighbours(llvm::BasicBlock &block, VaryingValues &varying);

} // namespace lanewise
