// The whole-function vectorizer: one work-item in each SIMD lane, with masks for divergence.
#pragma once

#include "vectorize/SimdRemarks.h"

#include <llvm/IR/Function.h>

namespace lanewise {

/// A function with this attribute is not widened, but called for each active lane.
constexpr llvm::StringLiteral eachLaneAttribute = "lanewise-each-lane";

/// A function with this attribute accesses only buffers of less than 1 GiB, so a 32-bit index that
/// is in bounds is far from wrapping.
constexpr llvm::StringLiteral smallBuffersAttribute = "lanewise-small-buffers";

/// In a function with this attribute, each access to global memory that steps evenly from lane to
/// lane prefetches for the vectors that follow.
constexpr llvm::StringLiteral prefetchAttribute = "lanewise-prefetch";

/// Replaces `function` by one that runs `width` work-items, and returns it. Its arguments are the
/// same for all of them.
///
/// The function must be kernel IR with its calls inlined and its builtins lowered
/// (builtins/Library.h), in which the only id that differs between lanes is `sub_group_local_id`.
/// Other queries, barriers, fences and printf remain as scalar calls.
llvm::Function *vectorize(llvm::Function &function, unsigned width,
                          std::vector<SimdRemark> *remarks = nullptr);

} // namespace lanewise
