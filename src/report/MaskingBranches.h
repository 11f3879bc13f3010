// Finds the branches that may mask lanes on a source line.
//
// A lane is idle in a block because it went another way at a branch on which the block is control
// dependent, directly or through other branches (Ferrante, Ottenstein and Warren, TOPLAS 1987).
#pragma once

#include "source-model/Sources.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CycleInfo.h>

#include <map>

namespace lanewise::report {

struct MaskingBranch {
  const llvm::DILocation *location;
  /// Whether the branch leaves a loop that holds the line.
  bool exitsLoop;
};

class MaskingBranches {
public:
  /// The function's calls must have been inlined.
  MaskingBranches(llvm::Function &function, source_model::Sources &sources);

  /// Returns the nearest branch first. It does not ask whether a branch is divergent.
  std::vector<MaskingBranch> of(source_model::SourceLine place) const;

private:
  using Blocks = llvm::SmallSetVector<const llvm::BasicBlock *, 4>;

  void findControllers(llvm::Function &function);

  llvm::CycleInfo cycles;
  std::map<source_model::SourceLine, Blocks> blocksOfLine;
  /// For each block, the blocks on whose terminators it is directly control dependent.
  llvm::DenseMap<const llvm::BasicBlock *, Blocks> controllers;
};

} // namespace lanewise::report
