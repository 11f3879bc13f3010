#include "random/RandomPlan.h"

#include <algorithm>

namespace lanewise::test {

void shufflePlan(Random &random, cpu::Plan &plan, const cpu::KernelTraits &traits,
                 const cpu::LaunchOutline &launch) {
  plan.isThorough = random.percent(70);
  plan.fixesValues = random.percent(40);
  if (traits.usesSubgroups || traits.needsOrder)
    return;
  cpu::LaneLayout &lanes = plan.lanes;
  if (random.percent(40))
    for (unsigned steps = random.between(1, 5); steps != 0; --steps)
      std::ranges::next_permutation(lanes.axes);
  const unsigned rows = random.pick({1, 1, 2, 4});
  lanes.rows =
      lanes.inRuns || (launch.isExact && lanes.byRows && launch.extent[lanes.axes[1]] % rows == 0)
          ? rows
          : 1;
  plan.tile = {random.pick({16U, 64U, 4096U}), random.pick({1U, 8U}), random.pick({1U, 16U})};
  plan.chunk = random.pick({0, 3, 8});
  plan.block = random.pick({0, 0, 4, 4, 16});
  plan.prefetches = random.percent(20);
  plan.streams = random.percent(30);
}

} // namespace lanewise::test
