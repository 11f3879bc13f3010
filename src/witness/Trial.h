// Runs the slice of a kernel for the first two work-groups of a launch, and perhaps the last.
#pragma once

#include "witness/Outcome.h"
#include "witness/Slice.h"

namespace lanewise::witness {

/// Takes a few milliseconds at most: a long loop is left early, or the trial ends in it.
Outcome run(const Slice &slice, const Trial &trial);

} // namespace lanewise::witness
