// Emits code that bounds the addresses which a launch can access through each buffer. A program
// that links a kernel passes no sizes, so this is how it can tell that two buffers do not overlap.
#pragma once

#include "abi/CpuLaunch.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::cpu {

/// The smallest and the largest value, as i128.
struct Interval {
  llvm::Value *low;
  llvm::Value *high;
};

/// The interval of an integer parameter, or of a query such as `global_id(0)`.
using LeafIntervals = llvm::function_ref<std::optional<Interval>(const llvm::Value &)>;

struct Footprints {
  /// For each parameter that is accessed as global memory, its first and last byte.
  std::vector<std::pair<unsigned, Interval>> bytes;
  /// An i1. The intervals hold only if it is true, which it is unless an index may wrap.
  llvm::Value *hold;
};

/// Fails if an address depends on memory, or on a loop that does not simply count.
std::optional<Footprints> emitFootprints(llvm::IRBuilder<> &builder, llvm::Function &kernel,
                                         LeafIntervals leaves);

} // namespace lanewise::cpu
