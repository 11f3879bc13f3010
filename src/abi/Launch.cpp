#include "abi/Launch.h"

#include "support/Assert.h"
#include "support/Limits.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

uint64_t saturatedVolume(const Size3 &size) {
  return SaturatingMultiply(SaturatingMultiply(size[0], size[1]), size[2]);
}

uint64_t largestDivisorUpTo(uint64_t number, uint64_t limit) {
  uint64_t divisor = std::min(number, limit);
  while (number % divisor != 0)
    --divisor;
  return divisor;
}

/// Chooses up to 256 work-items, as many of them along x as possible, which makes accesses
/// contiguous. A multiple of the subgroup size along x is preferred, since full vectors need no
/// mask.
Size3 goodLocalSize(const Size3 &global) {
  constexpr uint64_t target = 256;
  const uint64_t granule = global[0] % defaultSubgroupSize == 0 ? defaultSubgroupSize : 1;
  Size3 local{granule * largestDivisorUpTo(global[0] / granule, target / granule), 1, 1};
  for (const unsigned dimension : {1, 2})
    local[dimension] = largestDivisorUpTo(global[dimension], target / volume(local));
  LANEWISE_ASSERT(volume(local) <= target, "the default local size has at most 256 work-items");
  return local;
}

std::string text(const Size3 &size) { return formatv("{0},{1},{2}", size[0], size[1], size[2]); }

} // namespace

Expected<Size3> chooseLocalSize(const NDRange &range, const Signature &signature) {
  if (is_contained(range.global, 0U) || (range.local && is_contained(*range.local, 0U)))
    return usageError("a global or local size is 0");
  if (saturatedVolume(range.global) > limits::launchSize)
    return usageError("the global size " + text(range.global) + " is past the limit of " +
                      Twine(limits::launchSize) + " work-items");
  const std::optional<Size3> &required = signature.requiredLocalSize;
  if (range.local && required && *range.local != *required)
    return usageError("kernel '" + signature.name + "' requires the local size " + text(*required) +
                      ", not " + text(*range.local));

  const Size3 local = range.local ? *range.local : required.value_or(goodLocalSize(range.global));
  if (const uint64_t limit = signature.largestGroup.value_or(limits::workGroupSize);
      saturatedVolume(local) > limit)
    return usageError("the local size " + text(local) + " is past the limit of " + Twine(limit) +
                      " work-items");
  if (!signature.allowsPartialGroups && leavesPartialGroups(range.global, local))
    return usageError("the local size " + text(local) + " does not divide the global size " +
                      text(range.global));
  return local;
}

} // namespace lanewise
