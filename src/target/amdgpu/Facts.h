// Tells LLVM's back end what our analysis knows and its own does not.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise::amdgpu {

/// Makes the branches and addresses that we prove uniform so by LLVM's rules too: a value goes
/// through `readfirstlane`, a condition through `ballot`. This is the last step on the IR.
void passOnUniformity(llvm::Module &module, const llvm::TargetMachine &machine, unsigned waveSize);

/// In kernel IR, before inlining loses the promise: broadcasts the result of each call that is
/// `alwaysuniform`.
void passOnPromises(llvm::Module &module);

} // namespace lanewise::amdgpu
