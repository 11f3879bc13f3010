// From the counters of a journal to the counts of a profile.
#pragma once

#include "findings/Observed.h"
#include "report/Counts.h"

namespace lanewise::findings {

/// The result points into the kernel's modules.
report::CountedKernel countsOf(const ObservedKernel &kernel);

} // namespace lanewise::findings
