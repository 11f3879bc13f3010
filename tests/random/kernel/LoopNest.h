// Random OpenCL C kernels of the kinds whose work-items the CPU target reorders: guards, sums kept
// in memory, walks along rows and down columns, recurrences, and reductions in local memory.
#pragma once

#include "abi/Launch.h"
#include "random/Random.h"

namespace lanewise::test {

struct NestLaunch {
  NDRange range;
  /// For `out`, `other`, `a` and `b`: the first word and the number of words, in one piece of
  /// memory.
  std::array<std::pair<size_t, size_t>, 4> buffers;
  /// The parameters `n`, `low`, `high` and `pitch`.
  std::array<int32_t, 4> integers;
};

/// It has no race, even where `other` overlaps `out`: each work-item writes only words of its own.
struct LoopNest {
  std::string text;
  std::vector<NestLaunch> launches;
  /// The size of the memory that holds all buffers.
  size_t words = 0;

  std::string describe() const;
};

LoopNest randomLoopNest(Random &random);

} // namespace lanewise::test
