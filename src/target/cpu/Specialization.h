// The facts about a launch that its code may rely on, and the pass that puts them into a kernel.
#pragma once

#include "support/Size3.h"

#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

namespace lanewise::cpu {

/// A set of a kernel's first 64 parameters, with a bit for each. It never holds a later one.
using ParameterSet = uint64_t;

inline ParameterSet parameterBit(size_t index) { return index < 64 ? uint64_t(1) << index : 0; }

/// An id below this, plus a small constant, cannot overflow an `int`.
constexpr uint64_t smallIdLimit = uint64_t(1) << 29;

/// In buffers below this size, a 32-bit index that is in bounds is far from wrapping.
constexpr uint64_t smallBufferBytes = uint64_t(1) << 30;

/// The value of each integer parameter, zero-extended, and then the three global sizes.
using KnownValues = std::vector<std::optional<uint64_t>>;

struct Specialization {
  std::optional<Size3> localSize;
  /// Every global id is less than `smallIdLimit`.
  bool smallIds = false;
  bool zeroOffset = false;
  /// Every buffer is smaller than `smallBufferBytes`.
  bool smallBuffers = false;
  /// The buffers that share no byte with another argument, unless the kernel only reads both.
  ParameterSet distinct = 0;
  /// Only work-items that pass the kernel's guards are run (target/cpu/Guards.h).
  bool clipped = false;
  /// For runs: each starts at a multiple of the width, and each has a multiple of it.
  bool alignedRuns = false;
  bool wholeVectors = false;
  /// The formats and samplers, from `imageWordsOf`. Empty means any.
  std::vector<uint32_t> images = {};
  /// Empty if none is known.
  KnownValues values = {};

  auto operator<=>(const Specialization &) const = default;
};

/// The pointer parameters through which the inlined kernel may write.
ParameterSet writtenParameters(const llvm::Function &kernel);

/// Replaces known values by constants, marks distinct buffers as `noalias` where that is sound, and
/// removes the guards of a clipped launch.
void specialize(llvm::Function &kernel, const Specialization &assumed);

} // namespace lanewise::cpu
