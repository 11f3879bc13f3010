// Finds where a value is live, for passes that suspend a function and resume it later.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instruction.h>

namespace lanewise {

/// The instruction at which a use reads its value: for a phi, the end of the incoming block.
llvm::Instruction *pointOf(const llvm::Use &use);

/// Those of `blocks` at whose start the value is live.
llvm::SmallVector<llvm::BasicBlock *>
blocksNeeding(llvm::Instruction &value, const llvm::SmallPtrSetImpl<llvm::BasicBlock *> &blocks);

} // namespace lanewise
