// Stores that bypass the cache. An ordinary store first reads its line from memory, which is wasted
// if the kernel overwrites all of the line and the cache cannot hold it until its next use.
#pragma once

#include <llvm/IR/Instructions.h>

namespace lanewise::cpu {

/// The parameter that the store writes through, if the kernel does nothing else with it than store.
const llvm::Argument *outputOf(const llvm::StoreInst &store);

/// Marks those stores as `!nontemporal`. The vectorizer follows that for whole, aligned vectors.
void markStreams(llvm::Function &kernel);

} // namespace lanewise::cpu
