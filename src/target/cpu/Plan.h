// Chooses the order in which work-items run. Every plan gives the same results, so a bad choice
// costs only time, and exec/cpu/Tuner.h may replace it by one that proves faster.
#pragma once

#include "target/cpu/CostModel.h"

#include <string>

namespace lanewise::cpu {

struct Plan {
  LaneLayout lanes;
  TileShape tile = {};
  /// If not 0, a loop that walks down columns does this many iterations for one vector, and then
  /// the same for the next (target/cpu/Interchange.h).
  unsigned chunk = 0;
  /// If not 0, a loop that walks along each lane's own row is unrolled this many times, so that its
  /// accesses become blocks (target/cpu/Unroll.h).
  unsigned block = 0;
  /// Writes its outputs past the cache (target/cpu/Streams.h).
  bool streams = false;
  /// Prefetches for later vectors, as the processor follows only a few streams of addresses itself.
  bool prefetches = false;
  /// Spends more time on compiling: it unrolls loops, and has a copy without masks for the inside
  /// of a launch whose rows end in partly filled vectors.
  bool isThorough = false;
  /// Its code serves work-groups of any size.
  bool isForAnyGroup = false;
  /// Takes the integer arguments that have never changed as constants.
  bool fixesValues = false;
  /// Its vector code is hardly optimized, in a time that is linear in its size. That suits a kernel
  /// with many probes, which spends its time in their calls.
  bool isHasty = false;

  auto operator<=>(const Plan &) const = default;
};

/// For the cache's keys, and for people: `width 16 along y, 4 rows, thorough`.
std::string describe(const Plan &plan);

enum class WidthReason : uint8_t {
  FillsRegister,
  CostlyGathers,
  FewItems,
  LongChains,
  SmallLoop,
  ShortRows,
  Subgroup,
  SharedLoads,
  CacheWays,
  Requested,
};

/// The words that `lanewise analyze` prints after "because".
llvm::StringRef describe(WidthReason reason);

struct PlanChoice {
  Plan plan;
  WidthReason widthReason = WidthReason::FillsRegister;
  /// A sentence for each other decision that departs from the plain order.
  std::vector<std::string> reasons;
};

/// The first store that could bypass the cache with the lanes along `axis`, or null.
const AccessTraits *streamedOutput(const KernelTraits &traits, unsigned axis);

PlanChoice choosePlan(const KernelTraits &traits, const LaunchOutline &launch, bool isThorough);

/// The plans that differ from `plan` in one decision and might be faster, the most promising first.
std::vector<Plan> alternativesTo(const Plan &plan, const KernelTraits &traits,
                                 const LaunchOutline &launch);

} // namespace lanewise::cpu
