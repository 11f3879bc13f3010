// The reference interpreter for kernel IR. It shares no code with what it checks.
#pragma once

#include "abi/Launch.h"
#include "exec/interp/Claims.h"
#include "exec/interp/Counts.h"

#include <memory>

namespace lanewise {

struct InterpreterOptions {
  /// Used unless the kernel requires another.
  unsigned subgroupSize = defaultSubgroupSize;
  /// Which entry of an irreducible cycle starts its iterations is up to the implementation. Zero
  /// picks the one that LLVM's CycleInfo does; any other number seeds another legal choice.
  unsigned headerChoice = 0;
  /// If set, a launch fails at the first claim that the lanes refute. Read only by `interpret`.
  Claims *claims = nullptr;
  /// If not zero, a launch fails once a subgroup has run this many blocks.
  uint64_t blockLimit = 0;
  /// Where printf writes. Null means standard output.
  llvm::raw_ostream *output = nullptr;
  /// If set, a launch looks for races, and goes on after one. It appends one finding for each pair
  /// of source lines and each rule, which is `data-race` or `same-value-race`. The finding's
  /// location is the access that ran later, and its first note is the other.
  std::vector<Diagnostic> *races = nullptr;
  /// If set, a launch adds its counts to these.
  interp::Counts *counts = nullptr;
  /// Whether common instructions may run on machine words. This changes nothing but the speed, and
  /// tests turn it off to show that.
  bool takesShortcuts = true;
};

/// The kernel's module must outlive the result, unchanged. A launch fails, with the source line and
/// the work-item, at the first undefined behaviour that it sees.
llvm::Expected<std::unique_ptr<Executable>> interpret(const llvm::Function &kernel,
                                                      const InterpreterOptions &options);

} // namespace lanewise
