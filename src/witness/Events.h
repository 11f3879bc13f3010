// Finds the instructions of a kernel that a trial may observe.
#pragma once

#include "witness/Expressions.h"
#include "witness/Slice.h"

namespace lanewise::witness {

/// Whether the address of an access is known is not settled yet, since phis are incomplete.
std::vector<Event> eventsOf(const llvm::BasicBlock &block, Expressions &expressions,
                            Objects &objects);

/// Whether the instruction may order the work-items of a subgroup or a work-group.
Ordering orderingOf(const llvm::Instruction &instruction);

/// Whether the kernel has a named barrier, a grid barrier, or a loop that may wait for another
/// work-item's store. `isDataLoop` tells whether the exit of a cycle depends on data.
bool hasHandOffs(const llvm::Function &kernel, const llvm::CycleInfo &cycles,
                 llvm::function_ref<bool(const llvm::Cycle &)> isDataLoop);

} // namespace lanewise::witness
