// From MLIR to LLVM IR, by way of MLIR's own tools.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <memory>

namespace lanewise {

/// The result calls builtins and has line tables. It is IR for nvptx, because that target too has a
/// default address space that may point anywhere; but it does not count on warps of 32.
llvm::Expected<std::unique_ptr<llvm::Module>> compileMlir(llvm::MemoryBufferRef input,
                                                          llvm::LLVMContext &context);

} // namespace lanewise
