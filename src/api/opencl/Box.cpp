#include "api/opencl/Box.h"

#include "support/Assert.h"

#include "runtime/Allocations.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>

using namespace llvm;

namespace lanewise::opencl {

std::optional<Box> Box::within(uint64_t limit, const size_t *origin, const size_t *region,
                               size_t rowPitch, size_t slicePitch) {
  if (!origin || !region || is_contained(ArrayRef(region, 3), 0U))
    return std::nullopt;
  if (rowPitch == 0)
    rowPitch = region[0];
  const size_t leastSlicePitch = SaturatingMultiply(region[1], rowPitch);
  if (slicePitch == 0)
    slicePitch = leastSlicePitch;
  if (rowPitch < region[0] || slicePitch < leastSlicePitch || slicePitch % rowPitch != 0)
    return std::nullopt;
  const auto offsetOf = [&](size_t x, size_t y, size_t z) {
    return SaturatingMultiplyAdd(z, slicePitch, SaturatingMultiplyAdd(y, rowPitch, x));
  };
  const size_t offset = offsetOf(origin[0], origin[1], origin[2]);
  if (SaturatingAdd(offset, offsetOf(region[0], region[1] - 1, region[2] - 1)) > limit)
    return std::nullopt;
  return Box{offset, {region[0], region[1], region[2]}, rowPitch, slicePitch};
}

// The rows of each box are in ascending order, so one merge-like pass finds any two that overlap.
bool overlap(const std::byte *firstBase, const Box &first, const std::byte *secondBase,
             const Box &second) {
  for (uint64_t i = 0, j = 0; i < first.rows() && j < second.rows();) {
    const uintptr_t a = reinterpret_cast<uintptr_t>(firstBase) + first.startOfRow(i);
    const uintptr_t b = reinterpret_cast<uintptr_t>(secondBase) + second.startOfRow(j);
    if (AbsoluteDifference(a, b) < first.size[0])
      return true;
    ++(a < b ? i : j);
  }
  return false;
}

void copyBox(const std::byte *sourceBase, const Box &source, std::byte *targetBase,
             const Box &target) {
  LANEWISE_ASSERT(source.size[0] == target.size[0] && source.rows() == target.rows(),
                  "both ends of a copy have the same size");
  for (uint64_t row = 0; row < source.rows(); ++row) {
    std::byte *start = targetBase + target.startOfRow(row);
    std::memmove(start, sourceBase + source.startOfRow(row), source.size[0]);
    allocations::markCopied(start, sourceBase + source.startOfRow(row), source.size[0]);
  }
}

} // namespace lanewise::opencl
