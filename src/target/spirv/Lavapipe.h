// Steers a valid module past three faults of Mesa's lavapipe, at some cost in speed.
#pragma once

#include "transform/Structurize.h"

namespace lanewise::spirv {

/// The function has been legalized and structurized, and still is afterwards.
void avoidLavapipeFaults(llvm::Function &function, const Structure &structure);

} // namespace lanewise::spirv
