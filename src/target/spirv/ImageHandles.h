// SPIR-V cannot choose between images or samplers, nor keep one in a variable. This makes each
// operation name its own.
#pragma once

#include "ir/ImageCalls.h"

#include <llvm/Support/Error.h>

namespace lanewise::spirv {

/// Afterwards an operation's image is a parameter, and its sampler is a parameter or a constant in
/// the entry block. Nothing else has their types. The function's calls must be inlined.
llvm::Error resolveImageHandles(llvm::Function &function);

/// The calls for which `imageCallOf` has an answer.
llvm::SmallVector<llvm::CallInst *> imageCallsOf(llvm::Function &function);

/// Branches to what `make` inserts for the one of `cases` that `selector` is equal to, or else for
/// the last, and returns that value. The builder must stand before an instruction, and stays there.
llvm::Value *createChoice(llvm::IRBuilderBase &builder, llvm::Value *selector,
                          llvm::ArrayRef<uint32_t> cases,
                          llvm::function_ref<llvm::Value *(uint32_t)> make);

/// `value` is ignored if the call gives none.
void replaceCall(llvm::CallInst &call, llvm::Value *value);

} // namespace lanewise::spirv
