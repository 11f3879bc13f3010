// From the code of one vector to the code of a work-group (Karrenberg and Hack, CC 2012).
#pragma once

#include "target/cpu/Scratch.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Cuts the function at its barriers into regions, and puts a loop over the group's vectors around
/// each. Afterwards it has no `barrier` and no `sub_group_id`.
///
/// A vector that returns early misses the later barriers without harm.
void loopOverVectors(llvm::Function &function, VectorArrays &arrays);

} // namespace lanewise::cpu
