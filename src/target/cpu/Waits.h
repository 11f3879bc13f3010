// Lets work-items wait for each other on the CPU, where one thread runs a whole work-group.
//
// Each level hands over to the next. A lane that waits for its own warp parks
// (transform/LaneScheduler.h), a vector that polls yields to the other vectors (TurnTaking.h), and
// a work-group that polls global memory or reaches a grid barrier suspends (runtime/Residents.h).
#pragma once

#include "abi/CpuLaunch.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::cpu {

/// Puts a `yield` in each loop that polls, and lowers named and grid barriers. If what a CUDA
/// kernel's warps need depends on the size of its blocks, it keeps its masks for `scheduleWarps`.
void addYieldPoints(llvm::Function &kernel);

bool needsScheduling(const llvm::Function &kernel);

/// Finishes that for a launch. Afterwards the kernel has no `warp_mask`. Only then are its global
/// ids recognized, since the analysis knows more about the parts of an id than about their sum.
void scheduleWarps(llvm::Function &kernel, std::optional<Size3> localSize);

void createSuspension(llvm::IRBuilderBase &builder, Suspension reason);

/// These two describe a kernel after `addYieldPoints`.
bool hasGridBarrier(const llvm::Function &kernel);
bool hasYieldPoints(const llvm::Function &kernel);

} // namespace lanewise::cpu
