// Instruments a kernel for `lanewise sanitize` or `lanewise profile`.
//
// The probes (abi/Probes.h) go into the scalar code, before any optimization, so they see what the
// source does. The vectorizer later makes each of them one call for a whole subgroup.
#pragma once

#include "abi/Probes.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Where a value that was never set may come from: a load or a shuffle, or a private variable.
struct UnsetSource {
  std::optional<uint32_t> site;
  std::string variable;
};

/// What a report needs to know about a site.
struct SiteInSource {
  /// Null if it has no line.
  const llvm::DILocation *location = nullptr;
  /// For an access, the variable that it reaches if there is only one.
  std::optional<uint32_t> variable = std::nullopt;
  /// For a use of a value, or for a store.
  std::vector<UnsetSource> unsetSources = {};
  /// For a trap, the condition of the assertion, if it is one.
  std::string assertion = {};
  /// For a tally: it counts a branch, and the lines of its block.
  bool isBranch = false;
  llvm::SmallVector<const llvm::DILocation *, 2> lines = {};
};

struct VariableInSource {
  /// Empty if it has none.
  std::string name;
  /// The bytes from one element to the next along each dimension, from the outermost.
  llvm::SmallVector<uint64_t, 2> strides;
};

struct InstrumentedKernel {
  llvm::Function *kernel = nullptr;
  probe::Plan plan;
  /// These go with `plan.sites` and `plan.variables`.
  std::vector<SiteInSource> sites;
  std::vector<VariableInSource> variables;
};

/// Replaces the kernel, which must be the only one in its module, by one that has its calls inlined
/// and takes a `probe::Channel`. The same kernel IR always gives the same sites.
llvm::Expected<InstrumentedKernel> instrument(llvm::Function &kernel, probe::Request request);

} // namespace lanewise
