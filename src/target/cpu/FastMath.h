// Uses up the freedom that fast-math flags give, once for all variants of a kernel.
//
// With those flags, LLVM's result depends on the code around an operation. It fuses a product with
// a sum only within a block, and estimates `1 / x` for a vector but divides for a scalar. Variants
// are chosen by timing, so a program's results would then change from run to run.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise::cpu {

/// Takes reciprocals and fuses products with sums where the flags allow it, and then removes every
/// flag that lets a later pass change a finite result.
void settleFastMath(llvm::Module &module, const llvm::TargetMachine &machine);

} // namespace lanewise::cpu
