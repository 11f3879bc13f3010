// Random orders of work-items for the CPU target.
#pragma once

#include "random/Random.h"
#include "target/cpu/Plan.h"

namespace lanewise::test {

/// Changes all but the width at random, to any plan that the kernel allows, however slow.
void shufflePlan(Random &random, cpu::Plan &plan, const cpu::KernelTraits &traits,
                 const cpu::LaunchOutline &launch);

} // namespace lanewise::test
