// What the CPU target needs to know of an inlined kernel, or to change, before it assigns lanes.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise::cpu {

/// Kernels declare an index `volatile` to steer a GPU's register allocator. Nobody else can see a
/// private variable, so that may go. A float keeps it, as it stops relaxed math from regrouping.
void dropVolatileFromPrivateIntegers(llvm::Function &function);

struct MemoryUse {
  /// For each work-item.
  uint64_t privateBytes = 0;
  uint64_t localBytes = 0;
  llvm::Align alignment;
};

/// Of an inlined kernel that has its module to itself.
MemoryUse memoryUseOf(const llvm::Function &function);

/// Whether the module's kernel could tell how its work-items are divided into groups.
bool seesGroups(const llvm::Module &module);

/// Fails if the function's private or local memory is past its limit.
llvm::Error checkMemoryLimits(const llvm::Function &function);

} // namespace lanewise::cpu
