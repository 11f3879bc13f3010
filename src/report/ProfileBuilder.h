// Makes a profile: sums counts by source line, finds what each line wastes, and asks the analysis
// for the causes.
#pragma once

#include "report/Profile.h"

namespace lanewise::report {

/// Kernels with the same name and place are copies of one kernel, from several processes or
/// translation units, and their counts are added up. The kernels' IR is changed.
llvm::Expected<Profile> buildProfile(llvm::MutableArrayRef<CountedKernel> kernels);

} // namespace lanewise::report
