// Gathers and scatters on processors that have no fast instruction for them.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise::cpu {

/// LLVM's back end expands a masked one to two blocks for each lane, which are slow to compile and
/// whose branches are hard to predict. This pass removes the mask, and points the inactive lanes at
/// a dummy variable instead.
void unmaskGathers(llvm::Function &function, const llvm::TargetMachine &machine);

} // namespace lanewise::cpu
