// Turns a kernel's image operations into loads, stores and arithmetic, for the vectorizer to widen.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Of an inlined kernel. An image parameter becomes a pointer to an ImageDescriptor, and a sampler
/// its bits. `words` is from `imageWordsOf`; without them, the code takes any format and sampler.
/// Returns the kernel, which may be a new function.
llvm::Function *lowerImages(llvm::Function &kernel, llvm::ArrayRef<uint32_t> words);

} // namespace lanewise::cpu
