// A Vulkan kernel has no parameters: it reads its arguments from a block that the host fills.
#pragma once

#include "target/spirv/Interface.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::spirv {

/// Gives each parameter its slot, and replaces those that are not buffers with reads of the block.
llvm::Expected<KernelInterface> bindValues(llvm::Function &kernel);

/// Does the same for the buffers in global and constant memory.
void bindBuffers(llvm::Function &kernel, const KernelInterface &interface);

/// Returns the offset of new space at the end of the block.
uint32_t reserveInBlock(KernelInterface &interface, uint64_t bytes, llvm::Align align);

/// `offset` is a multiple of 4.
llvm::Value *readFromBlock(llvm::IRBuilderBase &builder, llvm::Type *type, uint32_t offset);

} // namespace lanewise::spirv
