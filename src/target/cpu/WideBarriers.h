// Builds CUDA's other barriers from those of a work-group and from yield points (Waits.h).
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// The work-group meets, and then suspends until all others of the launch have done so.
void lowerGridBarriers(llvm::Function &kernel);

/// A warp adds itself to a count in local memory, and polls until the count has been reached. The
/// kernel's own loops must have their yield points already.
void lowerNamedBarriers(llvm::Function &kernel);

} // namespace lanewise::cpu
