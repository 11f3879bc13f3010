// What a launch did, in totals for each source line. docs/profile.md defines each count.
#pragma once

#include "ir/KernelIR.h"

#include <map>
#include <string>

namespace lanewise::interp {

enum class AccessKind : uint8_t { Load, Store, Atomic };

struct AccessCounts {
  uint64_t requests = 0;
  /// Sectors are counted for global and constant memory, and wavefronts for local memory.
  uint64_t sectors = 0, wavefronts = 0;

  bool operator==(const AccessCounts &) const = default;
};

struct LineCounts {
  /// `activeLanes` is the sum over all executions.
  uint64_t executions = 0, activeLanes = 0;
  uint64_t branches = 0, divergentBranches = 0;
  /// A kind and a space without requests have no entry.
  std::map<std::pair<AccessKind, AddressSpace>, AccessCounts> accesses = {};

  bool operator==(const LineCounts &) const = default;
};

/// The key is the file, as `locationOf` names it, and the line.
using Counts = std::map<std::pair<std::string, unsigned>, LineCounts>;

} // namespace lanewise::interp
