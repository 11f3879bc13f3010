// Emits a function's control flow for a vector of lanes: masks, blends and the branches that stay.
#pragma once

#include "vectorize/Schedule.h"
#include "vectorize/Widen.h"

namespace lanewise {

/// Fills the empty function `target`, whose arguments `lanes` already knows. All lanes enter it.
void emitSteps(Lanes &lanes, llvm::ArrayRef<Step> steps, llvm::Function &target,
               WideFunctions wideFunctions);

} // namespace lanewise
