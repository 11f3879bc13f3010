// Lets each lane do several work-items at once: thread coarsening (Magni, Dubach and O'Boyle, SC
// 2013), or unroll-and-jam of the loop over rows. What does not depend on the row is done once:
//
//     for (k) sum += a[y][k] * b[k][x];      =>      for (k) { t = b[k][x];
//                                                              sum0 += a[y][k] * t;
//                                                              sum1 += a[y + 1][k] * t; }
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Error.h>

namespace lanewise::cpu {

/// An i32 below `rows`, which says which of its work-items a lane is doing. No pass can know it.
llvm::Value *createRowQuery(llvm::IRBuilderBase &builder, unsigned rows);

struct RowsDiffer : llvm::ErrorInfo<RowsDiffer, llvm::StringError> {
  RowsDiffer() : ErrorInfo("a barrier depends on the row", llvm::inconvertibleErrorCode()) {}
  static inline char ID = 0; // NOLINT(readability-identifier-naming): LLVM fixes the name.
};

/// Repeats each instruction that depends on that query for each of its values. Where a branch
/// depends on it, the single-entry, single-exit region around the branch is repeated as a whole.
/// Fails with `RowsDiffer` if such a region has a barrier, or has no exit.
llvm::Error jamRows(llvm::Function &function, unsigned rows);

} // namespace lanewise::cpu
