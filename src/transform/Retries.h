// Recognizes lock-free loops, which repeat only when a compare-and-swap finds that another
// work-item has got there first. Such a loop never waits: alone, it ends in its next iteration.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>

namespace lanewise {

bool onlyRetries(const llvm::Loop &loop);

/// The values that `value` may be a copy or a conversion of, within one iteration of the loop or,
/// with `carried`, in any but the first.
llvm::SmallSetVector<const llvm::Value *, 8> sourcesOf(const llvm::Value &value,
                                                       const llvm::Loop &loop, bool carried);

} // namespace lanewise
