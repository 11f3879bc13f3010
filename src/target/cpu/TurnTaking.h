// Chooses which region the vectors of a work-group run next, in a kernel that has yield points.
//
// Each vector records the region that it stopped before. One that has yielded can go on at any
// time, and one at a barrier once no other can. The choice goes round the vectors, so that each
// has a turn however long the others poll.
#pragma once

#include "target/cpu/Regions.h"
#include "target/cpu/Scratch.h"

namespace lanewise::cpu {

/// Set in a vector's next region while it waits at a barrier.
constexpr RegionIndex blockedAtBarrier = RegionIndex(1) << 31;
/// The next region of a vector that has returned.
constexpr RegionIndex finished = ~RegionIndex(0);

/// Emits the choice from the builder's empty block on, and returns the region. If all vectors have
/// finished, it goes to `exit`. `waitingAt` holds each vector's next region.
llvm::Value *chooseNextRegion(llvm::IRBuilderBase &builder, const VectorArrays &arrays,
                              const VectorArrays::Array &waitingAt, llvm::BasicBlock &exit);

} // namespace lanewise::cpu
