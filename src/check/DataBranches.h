// How far to believe that a branch on data diverges, since no trial can show it.
#pragma once

#include "analysis/Uniformity.h"

namespace lanewise::check {

/// Whether the chain of causes says simply that each work-item has its own data. Work-items may
/// still agree on a value that has passed through a join, private memory or a subgroup operation;
/// or on one that depends on an id along y, if the work-group is a single row.
bool isPlainData(llvm::ArrayRef<Cause> chain, bool knowsLocalSize);

/// Whether the condition comes from a subgroup operation on what each subgroup loads alike from
/// local memory. That is how a reduction over the work-group ends, and each subgroup then has the
/// same result:
///
///     if (lane == 0) partial[warp] = sum;
///     __syncthreads();
///     if (warp_sum(partial[lane]) < limit) break;
bool testsGroupReduction(const llvm::Instruction &branch);

} // namespace lanewise::check
