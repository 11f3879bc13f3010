// Estimates what a launch of a kernel costs, as scalar code and with its lanes along each
// dimension. The figures are cycles of a recent x86 core, and are only good for comparing with each
// other.
#pragma once

#include "target/cpu/Traits.h"

namespace lanewise::cpu {

/// What the choice takes from a launch.
struct LaunchOutline {
  /// The work-items that are run together: a work-group, or the whole launch for runs.
  Size3 extent = {1, 1, 1};
  /// False if the code has to serve work-groups of any size.
  bool isExact = true;
  bool inRuns = false;
  uint64_t items = 1;
  unsigned threads = 1;
  /// Whether its buffers are larger together than the processor's last cache.
  bool outgrowsCache = false;
  /// The estimated iterations of each of `KernelTraits::loops`, each time that it is entered.
  llvm::SmallVector<double, 8> iterations = {};
  /// A width that the user asked for, or 0; and the size of a subgroup.
  unsigned width = 0;
  unsigned subgroupSize = defaultSubgroupSize;
};

llvm::SmallVector<double, 8> estimateIterations(const KernelTraits &traits,
                                                const FormulaValues &values);
/// For a compiler that sees no launch: one in which every size and every integer argument is large.
LaunchOutline typicalLaunch(const KernelTraits &traits, size_t parameters,
                            const std::optional<Size3> &localSize, bool inRuns);

/// Whether neighbouring work-items along `axis` can share a vector access.
bool isContiguous(const AccessTraits &access, unsigned axis);
/// Whether it would be a gather or a scatter.
bool isScattered(const AccessTraits &access, unsigned axis);
/// Whether it is scattered, but each lane reads on along its own row, as `a[x * n + k]` does.
bool walksAlongRow(const AccessTraits &access, unsigned axis);

class CostModel {
public:
  CostModel(const KernelTraits &traits, const LaunchOutline &launch);

  /// How often a work-item runs the body of each loop.
  llvm::SmallVector<double, 8> weights;
  /// The instructions that a work-item runs as scalar code.
  double work = 0;

  /// The cycles for a work-item, as scalar code that goes from one to the next along `axis`.
  double scalarCycles(unsigned axis) const;
  /// The same with a register's worth of lanes along `axis`, if all of them had a work-item.
  double vectorCycles(unsigned axis) const;
  /// The share of those lanes that do have one, counting the threads that would be left idle.
  double occupancy(unsigned axis) const;

private:
  /// Whether the loop only walks along arrays, in order.
  bool isMap(size_t loop) const;
  double gatherCycles(const AccessTraits &access, unsigned axis) const;
  double busyLanes(const LoopTraits &loop, unsigned axis) const;

  const KernelTraits &traits;
  const LaunchOutline &launch;
};

} // namespace lanewise::cpu
