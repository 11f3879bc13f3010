// Assigns the work-items of a work-group to the lanes of its vectors.
#pragma once

#include "abi/CpuLaunch.h"
#include "target/cpu/Specialization.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Replaces an inlined kernel by the code of one lane, and returns that. In it, `sub_group_id` is
/// the vector's number and `sub_group_local_id` the lane's. Local and global ids are computed from
/// those, and lanes past the end of the group return at once. The queries that remain are uniform
/// in the work-group, and have a constant dimension below 3.
///
/// A struct that was passed by value becomes a pointer to constant memory.
llvm::Function *assignLanes(llvm::Function &kernel, const LaneLayout &layout,
                            const Specialization &assumed);

} // namespace lanewise::cpu
