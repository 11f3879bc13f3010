// Runs the rules on a module.
#pragma once

#include "analysis/Uniformity.h"
#include "check/Finding.h"

#include <llvm/Support/MemoryBufferRef.h>

namespace lanewise::check {

struct Options {
  /// Where they differ from the rules' own.
  llvm::SmallDenseMap<const Rule *, Level> levels;
  /// For kernels that do not state theirs.
  std::optional<Size3> localSize;

  Level levelOf(const Rule &rule) const { return levels.lookup_or(&rule, rule.level); }
};

/// `module` is kernel IR, and is changed. `input` is the text that its own lines refer to, and
/// `isCompiled` says that it was SPIR-V, whose decorations no compiler will add to.
llvm::Expected<std::vector<Finding>> checkModule(llvm::Module &module, llvm::MemoryBufferRef input,
                                                 bool isCompiled, const Options &options);

} // namespace lanewise::check
