// Runs the work-groups of a launch one after another, unless they wait for each other.
#pragma once

#include "exec/interp/Subgroup.h"

namespace lanewise::interp {

llvm::Error runGroups(LaunchContext &context);

} // namespace lanewise::interp
