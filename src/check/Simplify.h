// Rewrites a kernel so that the analysis sees what the rules assume about launches.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::check {

/// The function's variables must be in registers. No instruction is deleted.
void applyLaunchAssumptions(llvm::Function &function);

} // namespace lanewise::check
