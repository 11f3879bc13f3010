// Cuts a long launch into slices, so that two plans can take turns within it.
#pragma once

#include "target/cpu/Plan.h"

namespace lanewise {

/// What decides how thin a slice may be.
struct SliceNeeds {
  const cpu::Plan &champion;
  const cpu::Plan &challenger;
  Size3 local;
  unsigned threads;
  double secondsForItem;
};

/// The first slice of `rest`, which is what remains of `launch`. It is all of `rest` if the launch
/// is short, or if a slice would be too thin for either plan to run as it does on a whole launch.
cpu::Box sliceOf(const cpu::Box &launch, const cpu::Box &rest, const SliceNeeds &needs);

/// What remains of `rest` after its first slice.
cpu::Box without(const cpu::Box &rest, const cpu::Box &slice);

} // namespace lanewise
