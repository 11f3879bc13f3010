// Random kernels in the dialect of Dialect.h, for the launches of Trial.h.
#pragma once

#include "random/kernel/Dialect.h"

#include <cstdint>
#include <string>

namespace lanewise::test {

/// It always ends, has no undefined behaviour, and writes the same words in whatever order its
/// work-items run. A reduction (Reduce.h) that still compiles and ends is free of races too.
struct RandomKernel {
  std::string text;
  /// It means the same in each of these.
  Languages languages = InAll;
  /// Its result may depend on the size of a subgroup, or on that of a work-group.
  bool seesSubgroups = false, seesGroups = false;
  /// A work-item may spin until another has done something.
  bool waits = false;
};

RandomKernel randomKernel(uint64_t seed);

/// A kernel with a long row of barriers that the work-group may skip. If its only language is CUDA,
/// work-items also return between them.
RandomKernel randomBarrierChain(uint64_t seed);

} // namespace lanewise::test
