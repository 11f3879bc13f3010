// The launches to try for a kernel whose source does not state its own.
#pragma once

#include "ir/KnownLaunches.h"
#include "support/Size3.h"

namespace lanewise::witness {

/// The work-group's size, if the launch has all of it.
std::optional<Size3> localSizeOf(const KnownLaunch &launch);

/// Sizes of work-group that agree with the launch and that programs often use, the most usual one
/// first. The size is 1 along an axis whose id the kernel never reads.
std::vector<Size3> usualLocalSizes(const llvm::Function &kernel, const KnownLaunch &launch);

/// The launch's numbers of work-groups. Where it has none, there are three if the kernel can tell
/// them apart.
Size3 usualGroupCounts(const llvm::Function &kernel, const KnownLaunch &launch);

} // namespace lanewise::witness
