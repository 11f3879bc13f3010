// Finds the values that are live across barriers, and decides where each is kept meanwhile.
#pragma once

#include "target/cpu/Scratch.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::cpu {

/// A value that is live across a barrier.
struct BarrierCrossing {
  /// The value demoted to a variable: its definition stores here, and its uses load.
  llvm::AllocaInst *variable;
  const llvm::BasicBlock *definedIn;
  /// One copy serves the whole work-group.
  bool isUniform;
};

struct Crossings {
  std::vector<BarrierCrossing> values;
  /// For the block after each barrier, the indices of the values that are live there.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<unsigned>> liveAt;
  /// Whether the analysis proves that all vectors reach the same barriers in the same order.
  bool groupStaysTogether = true;
};

/// `resumes` are the blocks that follow barriers, each with a single predecessor. This also moves
/// private variables to `arrays`, and rematerializes cheap values at their uses instead of saving
/// them. With `yields`, one vector may be iterations ahead of another.
Crossings findCrossings(llvm::Function &function, llvm::ArrayRef<llvm::BasicBlock *> resumes,
                        VectorArrays &arrays, bool yields);

} // namespace lanewise::cpu
