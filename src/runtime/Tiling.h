// Cuts a launch into tiles, for kernels that do not observe work-groups (`LaneLayout::inRuns`).
#pragma once

#include "runtime/Launcher.h"

namespace lanewise {

class Tiling {
public:
  Tiling(const LaunchCode &code, const cpu::Box &box, unsigned threads);

  /// The number of tiles along each of the layout's axes, and the work-items in a row of one.
  Size3 counts{};
  uint64_t length = 0;

  /// Calls the code for each run of the tile, and sets the run's size in `state`.
  void run(const Size3 &tile, const uintptr_t *arguments, cpu::LaunchState &state,
           void *scratch) const;

private:
  const LaunchCode &code;
  const cpu::LaneLayout &lanes;
  /// The box without its margin, in the order of the layout's axes.
  Size3 begin, end;
  uint64_t rows = 0;
};

} // namespace lanewise
