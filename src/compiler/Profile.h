// `lanewise profile`: turns what was counted while a program ran into a report.
#pragma once

#include "report/Profile.h"

namespace lanewise {

/// Sums the counts by source line, ranks the lines by what they waste, and explains each. The
/// kernels' IR is changed, and the result does not point into it. `title` names the program.
llvm::Expected<report::Profile> explainProfile(llvm::MutableArrayRef<report::CountedKernel> kernels,
                                               llvm::StringRef title);

} // namespace lanewise
