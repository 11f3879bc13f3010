// Moves a region of a function into a function of its own.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Returns the new function, which the old one calls in place of the blocks. They may come in any
/// order. Fails, and changes nothing, unless control enters them at one block only.
llvm::Expected<llvm::Function *> outline(llvm::ArrayRef<llvm::BasicBlock *> blocks);

/// Outlines each outermost natural loop of the function.
llvm::Error outlineLoops(llvm::Function &function);

/// Corrects a function that LLVM's CodeExtractor has made. A promise about the old function's
/// result says nothing of the new one's, and the new one is convergent if a call in it is.
void correctOutlinedAttributes(llvm::Function &outlined);

} // namespace lanewise
