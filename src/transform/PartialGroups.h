// For targets whose work-groups all have one size, although the kernel `allowsPartialGroups`.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Makes the module's kernels right only for launches without partial groups.
void assumeWholeGroups(llvm::Module &module);

/// What a part of a launch must know about the whole. Each has an i64 for each dimension.
enum class WholeLaunchFact : uint8_t { FirstGroup, GlobalSize, LocalSize };
constexpr unsigned wholeLaunchFacts = 3;

/// A launch with partial groups consists of up to eight boxes, each of which has groups of one
/// size. This replaces an inlined kernel by one that runs such a box as a launch of its own, whose
/// offset is the box's first global id. It takes the facts above as further parameters, in their
/// order.
void runAsPartOfLaunch(llvm::Function &kernel);

} // namespace lanewise
