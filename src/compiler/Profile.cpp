#include "compiler/Profile.h"

#include "report/ProfileBuilder.h"

using namespace llvm;

namespace lanewise {

Expected<report::Profile> explainProfile(MutableArrayRef<report::CountedKernel> kernels,
                                         StringRef title) {
  Expected<report::Profile> profile = report::buildProfile(kernels);
  if (profile)
    profile->title = source_model::printable(title);
  return profile;
}

} // namespace lanewise
