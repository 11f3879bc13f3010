// Makes SPIR-V's merge blocks decide where lanes rejoin.
//
// In kernel IR, a path that only leads out of a loop is no part of it, so lanes that take it in
// different iterations run it together. In SPIR-V they stay apart until the merge block.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::spirv {

struct StructuredLoop {
  llvm::BasicBlock *header;
  /// Each is null if nothing leads to it. `afterCall` follows the call that holds the loop.
  llvm::BasicBlock *merge;
  llvm::BasicBlock *afterCall;
};

/// Gives each block on such a path a back edge that is never taken, if it holds a subgroup
/// operation or chooses a descriptor; nothing else can tell the difference. A loop comes after
/// those around it.
void keepExitsInTheirIterations(llvm::Function &function, llvm::ArrayRef<StructuredLoop> loops);

} // namespace lanewise::spirv
