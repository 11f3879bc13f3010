#include "exec/cpu/Slices.h"

#include <cmath>

using namespace llvm;

namespace lanewise {
namespace {

/// Starting and joining the threads is negligible beside a slice of this length.
constexpr double sliceSeconds = 0.5e-3;
/// Fewer slices than this cannot decide a duel, and more than this are not needed for a search.
constexpr uint64_t fewestSlices = 8, mostSlices = 256;
/// Each thread gets this many work-groups or vectors of a slice, so that all finish together.
constexpr uint64_t piecesForThread = 4;

/// The thickness along `axis` of which a slice must be a multiple.
uint64_t grainOf(const cpu::Plan &plan, unsigned axis, const SliceNeeds &needs) {
  constexpr uint64_t widestVector = 64;
  const cpu::LaneLayout &lanes = plan.lanes;
  if (!lanes.inRuns)
    return needs.local[axis];
  if (axis == lanes.axes[0])
    return plan.chunk != 0 ? plan.tile.length : widestVector;
  return axis == lanes.axes[1] ? std::clamp(plan.tile.rows, lanes.rows, 16U) : 1;
}

uint64_t itemsInPiece(const cpu::Plan &plan, const SliceNeeds &needs) {
  const cpu::LaneLayout &lanes = plan.lanes;
  return !lanes.inRuns
             ? volume(needs.local)
             : uint64_t(plan.chunk != 0 ? plan.tile.length / 2 : lanes.width) * lanes.rows;
}

} // namespace

cpu::Box sliceOf(const cpu::Box &launch, const cpu::Box &rest, const SliceNeeds &needs) {
  const auto items = double(launch.items());
  const double wanted = std::max({sliceSeconds / needs.secondsForItem, items / mostSlices,
                                  double(piecesForThread * needs.threads *
                                         std::max(itemsInPiece(needs.champion, needs),
                                                  itemsInPiece(needs.challenger, needs)))});
  if (wanted * fewestSlices > items)
    return rest;
  for (const unsigned axis : reverse(needs.champion.lanes.axes)) {
    const uint64_t grain =
        std::max(grainOf(needs.champion, axis, needs), grainOf(needs.challenger, axis, needs));
    const uint64_t extent = rest.extent()[axis];
    const auto thickness =
        alignTo(uint64_t(std::ceil(wanted * double(extent) / double(rest.items()))), grain);
    if (thickness * fewestSlices > launch.extent()[axis])
      continue;
    cpu::Box slice = rest;
    if (2 * thickness <= extent)
      slice.end[axis] = slice.begin[axis] + thickness;
    return slice;
  }
  return rest;
}

cpu::Box without(const cpu::Box &rest, const cpu::Box &slice) {
  cpu::Box after = rest;
  for (const unsigned axis : seq(3U))
    if (slice.end[axis] != rest.end[axis]) {
      after.begin[axis] = slice.end[axis];
      return after;
    }
  return {};
}

} // namespace lanewise
