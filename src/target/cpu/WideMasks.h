// Keeps lane masks as wide as the data, on processors that have no mask registers.
//
// Between blocks, LLVM's back end holds a <8 x i1> as eight 16-bit words. So each mask that leaves
// its block is packed, and unpacked again at each use, which takes about six instructions.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Computes with each mask as a vector of i32 that is negative in the active lanes. This
/// must be the last pass, since LLVM's would narrow them again.
void widenMasks(llvm::Function &function);

} // namespace lanewise::cpu
