// What a launch knows and a compiler does not: its sizes, its integers, and which buffers overlap.
#pragma once

#include "target/cpu/Plan.h"

namespace lanewise {

/// Launches of one class can run the same code, and are alike enough to share their timings.
struct LaunchClass {
  /// Without `values` and `wholeVectors`, which depend on the plan.
  cpu::Specialization assumed;
  /// Coarse logarithms of the sizes along x, y and z, and of the number of work-items.
  std::array<uint8_t, 4> magnitudes = {};
  bool isLong = false;
  bool outgrowsCache = false;

  auto operator<=>(const LaunchClass &) const = default;
};

struct LaunchFacts {
  LaunchClass launchClass;
  /// The work-items that have anything to do.
  cpu::Box box;
  cpu::LaunchOutline outline;
  double estimatedWork = 0;
  /// Along each axis, an id at which the streamed output starts a cache line.
  Size3 lineStart = {};
  /// In the order of `cpu::KnownValues`.
  llvm::SmallVector<uint64_t, 24> values;
};

/// `range` must have its local size.
LaunchFacts factsOf(const cpu::KernelTraits &traits, const Signature &signature,
                    const NDRange &range, llvm::ArrayRef<LaunchArgument> arguments);

} // namespace lanewise
