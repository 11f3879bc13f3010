// What an instruction promises about the order of memory accesses.
#pragma once

#include <llvm/IR/Instruction.h>
#include <llvm/Support/AtomicOrdering.h>

namespace lanewise {

/// For an atomic or a `fence`. It is at least relaxed.
llvm::AtomicOrdering orderOf(const llvm::Instruction &atomic);

/// Whether it is a barrier, a fence, or an atomic that acquires or releases.
bool ordersMemory(const llvm::Instruction &instruction);

/// Whether an atomic or a fence promises something only within its work-group, as CUDA's
/// `atomicAdd_block` does. Every target takes the widest scope anyway, so this is only metadata,
/// which the race detectors read.
bool hasGroupScope(const llvm::Instruction &instruction);
void setGroupScope(llvm::Instruction &instruction);

} // namespace lanewise
