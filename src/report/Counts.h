// What `lanewise profile` has counted for a kernel, over all its launches.
//
// Several entries may have the same location, as for a function that is called from two places. An
// entry whose code never ran is left out.
#pragma once

#include "ir/KernelIR.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace lanewise::report {

/// The part of a line that lies in one basic block.
struct CountedLine {
  const llvm::DILocation *location;
  /// How often a subgroup ran it, and the sum of the lanes that were active then.
  uint64_t executions, activeLanes;
};

struct CountedBranch {
  const llvm::DILocation *location;
  /// How often a subgroup ran it, and how often its active lanes went different ways.
  uint64_t executions, divergent;
};

struct CountedAccess {
  enum Kind : uint8_t { Load, Store, Atomic };

  /// For an access in an inlined function, this has the chain of calls.
  const llvm::DILocation *location;
  Kind kind;
  /// Global, constant or local.
  AddressSpace space;
  /// The buffer or variable, or empty if that is not known.
  std::string name;
  /// One for each time that a subgroup ran it.
  uint64_t requests;
  /// Wavefronts in local memory, and else sectors; and the fewest that could hold the same bytes.
  uint64_t transactions, fewestTransactions;
};

struct CountedKernel {
  /// Kernel IR with line tables, alone in its module with what it calls. It may be changed.
  llvm::Function *kernel;
  uint64_t launches;
  unsigned subgroupSize;
  /// That of the first launch.
  Size3 localSize;
  std::vector<CountedLine> lines;
  std::vector<CountedBranch> branches;
  std::vector<CountedAccess> accesses;
};

} // namespace lanewise::report
