// Says what an access is under the sanitizer's memory model (docs/sanitize.md), which takes a few
// plain and volatile accesses as the atomics that they are meant to be.
#pragma once

#include "abi/Probes.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

namespace lanewise {

class AccessSites {
public:
  /// The kernel must be inlined and in SSA form, and have no probes yet.
  explicit AccessSites(llvm::Function &kernel);

  /// `roots` are those of its address (Origins.h).
  probe::Site siteFor(const llvm::Instruction &access, llvm::ArrayRef<llvm::Value *> roots) const;

private:
  bool isCuda;
  /// The variables that a loop polls, and the loads that start a loop of compare-and-swap.
  llvm::SmallPtrSet<const llvm::Value *, 4> polled, firstGuesses;
};

} // namespace lanewise
