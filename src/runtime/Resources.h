// How much of the machine this process may use. In a container, that is less than it can see.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace lanewise {

/// The tightest limits of the process's control groups and their ancestors, in version 1 or 2.
struct CgroupLimits {
  /// The CPU quota, rounded up.
  uint64_t cores = UINT64_MAX;
  uint64_t bytes = UINT64_MAX;
};

/// `root` is the folder that holds `proc` and `sys`.
CgroupLimits readCgroupLimits(llvm::StringRef root = "");

/// The cores of the affinity mask, or fewer if the quota is less. The first call decides.
unsigned usableCores();
uint64_t usableMemory();

} // namespace lanewise
