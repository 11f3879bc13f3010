#include "target/cpu/Plan.h"

#include "support/CacheLine.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr StringLiteral axisNames[] = {"x", "y", "z"};

/// Shorter rows of a work-group are packed several to a vector, although their accesses then become
/// gathers.
constexpr uint64_t shortestRow = 4;
constexpr unsigned widestVector = 64;
/// A launch is split into at least this many vectors if it can be, so that every thread gets work.
constexpr uint64_t fewestVectors = 32;

/// The rows of a chunk that lie a multiple of 4 KiB apart share a set of the first-level cache.
constexpr unsigned chunkIterations = 8;
constexpr unsigned blockIterations = 4;
/// A loop is worth reordering if it has this many iterations, and this share of the kernel's work.
constexpr double fewestIterations = 16, hotShare = 0.2;
/// Several rows repeat a loop's code, so a larger loop keeps to one.
constexpr unsigned largestSharedLoop = 80;
/// Blocks repeat it too, and gain little where the loop has much else to do.
constexpr unsigned largestBlockedLoop = 60;
/// A processor prefetches well by itself for fewer streams than this, if each is long.
constexpr unsigned followedStreams = 5;
/// Each vector of a run keeps its private arrays from one chunk to the next.
constexpr uint64_t mostChunkedBytes = 128;

/// The estimates are rough, so scalar code, or an axis other than x, must seem this much faster.
constexpr double margin = 1.2;
/// A width of n registers repeats the kernel's code n times. This limits the total size.
constexpr unsigned mostRepeatedInstructions = 400;
/// A kernel without a loop is assumed to wait for memory, unless it has this many instructions.
constexpr unsigned fewestComputingInstructions = 60;
/// How much of the first-level cache the private arrays of one vector may take.
constexpr uint64_t mostArrayBytes = 12 << 10;

constexpr TileShape squareTile{64, 64};
/// Long enough to read whole pages, and short enough for the sums to stay in the cache.
constexpr TileShape chunkedTile{1024, 8, 2};

class Planner {
public:
  Planner(const KernelTraits &traits, const LaunchOutline &launch)
      : traits(traits), launch(launch), model(traits, launch), native(traits.nativeWidth) {}

  PlanChoice choose(bool isThorough) const {
    if (traits.usesSubgroups) {
      const unsigned size = traits.requiredSubgroupSize.value_or(launch.subgroupSize);
      return {{.lanes = {size, launch.isExact && launch.extent[0] % size == 0},
               .isThorough = isThorough},
              WidthReason::Subgroup,
              {}};
    }
    const unsigned axis = bestAxis(&Planner::cyclesInLanes);
    // Work-items that wait for each other may rely on the width.
    if (launch.width == 0 && !traits.needsOrder &&
        cyclesInLanes(axis) > margin * cyclesAlone(bestAxis(&Planner::cyclesAlone))) {
      PlanChoice choice = chooseAlong(bestAxis(&Planner::cyclesAlone), isThorough, true);
      choice.widthReason = model.vectorCycles(axis) > model.scalarCycles(axis)
                               ? WidthReason::CostlyGathers
                               : WidthReason::FewItems;
      return choice;
    }
    return chooseAlong(axis, isThorough, false);
  }

  std::vector<Plan> alternativesTo(const Plan &plan) const {
    std::vector<Plan> plans;
    const auto add = [&](function_ref<void(Plan &)> change) { change(plans.emplace_back(plan)); };
    const bool hasValues = traits.usedIntegers != 0 || traits.usesGlobalSize;
    const auto addChoice = [&](const PlanChoice &choice) {
      plans.push_back(choice.plan);
      plans.back().fixesValues = hasValues;
      plans.back().isForAnyGroup = !launch.isExact;
    };
    addChoice(choose(/*isThorough=*/true));
    if (traits.usesSubgroups || traits.needsOrder || plan.isForAnyGroup)
      return plans;
    const LaneLayout &lanes = plan.lanes;
    const double cycles =
        lanes.width == 1 ? cyclesAlone(lanes.axes[0]) : cyclesInLanes(lanes.axes[0]);
    constexpr double hopeless = 2;
    if (const unsigned axis = bestAxis(&Planner::cyclesAlone);
        launch.width == 0 && lanes.width != 1 && cyclesAlone(axis) < hopeless * cycles)
      addChoice(chooseAlong(axis, /*isThorough=*/true, /*isScalar=*/true));
    for (const unsigned axis : seq(3U))
      if ((axis != lanes.axes[0] || lanes.width == 1) && mayLieAlong(axis) &&
          cyclesInLanes(axis) < hopeless * cycles)
        addChoice(chooseAlong(axis, /*isThorough=*/true, /*isScalar=*/false));
    if (plan.streams)
      add([&](Plan &other) { other.streams = false; });
    for (const unsigned width : widthsNear(lanes))
      add([&](Plan &other) { other.lanes.width = width; });
    if (any_of(traits.accesses, [&](const AccessTraits &each) { return isShared(each, lanes); }))
      for (const unsigned rows :
           {lanes.rows == 1 ? 4 : 2 * lanes.rows, lanes.rows == 1 ? 2 : lanes.rows / 2})
        if (hasRoomForRows(lanes, rows))
          add([&](Plan &other) { other.lanes.rows = rows; });
    if (findInHotLoop([&](const AccessTraits &each) { return walksDownColumn(each, lanes); }))
      add([&](Plan &other) { setChunk(other, plan.chunk == 0); });
    if (lanes.width > 1 &&
        findInHotLoop([&](const AccessTraits &each) { return walksAlongRow(each, lanes.axes[0]); }))
      for (const unsigned block : {0U, blockIterations, 4 * blockIterations})
        add([&](Plan &other) { other.block = block; });
    if (lanes.width > 1 && streamsAlong(lanes.axes[0]) != 0)
      add([&](Plan &other) { other.prefetches = !plan.prefetches; });
    if (lanes.inRuns && plan.chunk == 0 && launch.extent[lanes.axes[0]] > squareTile.length &&
        launch.extent[lanes.axes[1]] > plan.tile.rows)
      add([&](Plan &other) { other.tile = plan.tile == squareTile ? TileShape{} : squareTile; });
    return plans;
  }

private:
  /// As `a[k * n + x]` does in a loop over k.
  bool walksDownColumn(const AccessTraits &access, const LaneLayout &lanes) const {
    constexpr int64_t longStep = 512;
    const Slope slope = access.inLoop;
    return access.isGlobal && isContiguous(access, lanes.axes[0]) &&
           (slope.kind == Slope::Symbolic || slope.step >= longStep || slope.step <= -longStep) &&
           traits.privateBytes <= mostChunkedBytes;
  }

  /// Whether several rows could share the load, as they do `b[k * n + x]`.
  bool isShared(const AccessTraits &access, const LaneLayout &lanes) const {
    return !access.isStore && access.loop != 0 && !access.along[lanes.axes[0]].isZero() &&
           access.along[lanes.axes[1]].isZero() &&
           !traits.loops[access.loop].along[lanes.axes[1]].diverges;
  }

  const AccessTraits *findInHotLoop(function_ref<bool(const AccessTraits &)> suits) const {
    const auto found = find_if(traits.accesses, [&](const AccessTraits &access) {
      const LoopTraits &loop = traits.loops[access.loop];
      return loop.isInnermost && launch.iterations[access.loop] >= fewestIterations &&
             model.weights[access.loop] * loop.size >= hotShare * model.work && suits(access);
    });
    return found == traits.accesses.end() ? nullptr : &*found;
  }

  /// The runs of addresses that the vectors advance through together. A walk down a column is one
  /// for each of its rows.
  unsigned streamsAlong(unsigned axis) const {
    unsigned count = 0;
    for (const AccessTraits &access : traits.accesses)
      if (access.isGlobal && access.along[axis].kind == Slope::Known && access.along[axis].step > 0)
        count += access.inLoop.kind == Slope::Known && access.inLoop.step < cacheLine
                     ? 1
                     : followedStreams;
    return count;
  }

  bool mayLieAlong(unsigned axis) const {
    return axis == 0 ||
           (!traits.needsOrder && launch.isExact && launch.extent[axis] >= shortestRow);
  }

  /// A work-group's rows that are too short for a vector are packed, which fills its lanes.
  double cyclesInLanes(unsigned axis) const {
    const bool packs = !launch.inRuns && launch.extent[axis] < shortestRow;
    const double filled = std::min(1.0, double(volume(launch.extent)) / native) / 2;
    return model.vectorCycles(axis) / (packs ? filled : model.occupancy(axis));
  }

  double cyclesAlone(unsigned axis) const { return model.scalarCycles(axis); }

  unsigned bestAxis(double (Planner::*cycles)(unsigned) const) const {
    unsigned best = 0;
    for (const unsigned axis : {1U, 2U})
      if (mayLieAlong(axis) &&
          (this->*cycles)(axis) * (best == 0 ? margin : 1) < (this->*cycles)(best))
        best = axis;
    return best;
  }

  /// One register's worth of lanes, or several to hide the latency of dependent operations.
  std::pair<unsigned, WidthReason> widthAlong(unsigned axis) const {
    unsigned size = 0, carried = 0;
    for (const LoopTraits &loop : traits.loops) {
      size += loop.along[axis].wideSize;
      // The processor overlaps the iterations of a loop with a barrier: those of several vectors.
      carried = std::max(carried, loop.barriers == 0 ? loop.along[axis].carried : 0);
    }
    const auto fits = [&](unsigned factor) {
      return factor * native * traits.privateBytes <= mostArrayBytes;
    };
    const bool gathers = any_of(traits.accesses, [&](const AccessTraits &access) {
      return isScattered(access, axis) &&
             (access.loop != 0 || access.along[axis].kind == Slope::Irregular);
    });
    const bool movesVectors = any_of(
        traits.accesses, [](const AccessTraits &access) { return access.bytes > sizeof(double); });
    if (!gathers && traits.loops.size() == 1 && !traits.hasBarrier && !movesVectors && fits(2) &&
        size >= fewestComputingInstructions && size <= mostRepeatedInstructions)
      return {2 * native, WidthReason::LongChains};
    // Half of the registers are left for the values that live within an iteration.
    const unsigned registers = native == 8 ? 8 : 16;
    for (const unsigned factor : {4U, 2U})
      if (!gathers && carried != 0 && factor * carried <= registers && fits(factor) &&
          factor * size <= mostRepeatedInstructions)
        return {factor * native, WidthReason::SmallLoop};
    return {native, WidthReason::FillsRegister};
  }

  /// The second axis is the one along which most loads can be shared or are neighbours.
  std::array<uint8_t, 3> axesFor(unsigned axis) const {
    std::array<uint8_t, 3> axes = {uint8_t(axis), uint8_t(axis == 0), uint8_t(axis == 2 ? 1 : 2)};
    const auto closeness = [&](unsigned along) {
      double sum = 0;
      for (const AccessTraits &access : traits.accesses)
        sum += isScattered(access, along) ? 0 : model.weights[access.loop];
      return launch.extent[along] > 1 ? sum : -1;
    };
    if (!traits.needsOrder && launch.isExact && closeness(axes[2]) > closeness(axes[1]))
      std::swap(axes[1], axes[2]);
    return axes;
  }

  unsigned widestFor(const LaneLayout &lanes) const {
    if (!launch.isExact)
      return native;
    const uint64_t items = lanes.byRows ? launch.extent[lanes.axes[0]] : volume(launch.extent);
    const uint64_t full =
        lanes.inRuns ? bit_floor(std::min(items, launch.items / fewestVectors)) : items & -items;
    // Runs of all short lengths share the code for one register.
    const uint64_t least = lanes.inRuns ? native : std::min<uint64_t>(native, PowerOf2Ceil(items));
    return std::clamp<uint64_t>(full, least, widestVector);
  }

  bool hasRoomForRows(const LaneLayout &lanes, unsigned rows) const {
    constexpr unsigned mostRows = 8;
    const uint64_t extent = launch.extent[lanes.axes[1]];
    return !traits.needsOrder && launch.isExact && lanes.byRows && rows <= mostRows &&
           (lanes.inRuns ? extent >= 2 * uint64_t(rows) : extent % rows == 0);
  }

  SmallVector<unsigned> widthsNear(const LaneLayout &lanes) const {
    if (launch.width != 0 || lanes.width == 1)
      return {};
    const unsigned widest = widestFor(lanes);
    SmallVector<unsigned> widths;
    if (2 * lanes.width <= widest && lanes.width < 4 * native)
      widths.push_back(2 * lanes.width);
    // Half a register of 32-bit lanes is a whole one of doubles.
    if (2 * lanes.width > native && lanes.width > shortestRow)
      widths.push_back(lanes.width / 2);
    return widths;
  }

  static void setChunk(Plan &plan, bool isChunked) {
    plan.chunk = isChunked ? chunkIterations : 0;
    plan.tile = isChunked ? chunkedTile : TileShape{};
  }

  PlanChoice chooseAlong(unsigned axis, bool isThorough, bool isScalar) const {
    const auto [width, reason] = widthAlong(axis);
    PlanChoice choice{{.lanes = {}, .isThorough = isThorough}, reason, {}};
    LaneLayout &lanes = choice.plan.lanes;
    lanes.inRuns = launch.inRuns;
    lanes.axes = axesFor(axis);
    lanes.byRows =
        lanes.inRuns || isScalar || !launch.isExact || launch.extent[axis] >= shortestRow;
    lanes.width = isScalar ? 1 : width;
    if (axis != 0)
      choice.reasons.push_back(formatv("the lanes lie along {0}, because more accesses are "
                                       "contiguous there than along x",
                                       axisNames[axis]));
    if (traits.needsOrder)
      choice.plan.tile.rows = 1;
    else if (any_of(traits.accesses, [&](const AccessTraits &access) {
               return !access.along[axis].isZero() &&
                      (isScattered(access, axis) || access.loop != 0) &&
                      !isScattered(access, lanes.axes[1]) && launch.extent[lanes.axes[1]] > 1;
             }))
      choice.plan.tile = squareTile;
    if (isThorough && !traits.needsOrder && lanes.width > 1)
      reorderLoops(choice);
    if (const AccessTraits *output = streamedOutput(traits, axis);
        output && launch.outgrowsCache && isThorough && !traits.needsOrder && lanes.width > 1 &&
        lanes.byRows) {
      // Only a whole cache line is written that way.
      choice.plan.streams = true;
      lanes.width = std::max<unsigned>(lanes.width, cacheLine / output->bytes);
    }
    choice.plan.prefetches = isThorough && lanes.width > 1 && lanes.rows == 1 &&
                             choice.plan.chunk == 0 &&
                             streamsAlong(axis) >= (lanes.inRuns ? followedStreams : 1);
    if (choice.plan.prefetches)
      choice.reasons.emplace_back(
          "it prefetches, because the processor would not follow its accesses");
    if (const unsigned widest = widestFor(lanes); lanes.width > widest) {
      lanes.width = widest;
      choice.widthReason = widest == native ? WidthReason::FillsRegister : WidthReason::ShortRows;
    }
    if (launch.width != 0) {
      lanes.width = launch.width;
      choice.widthReason = WidthReason::Requested;
    }
    return choice;
  }

  /// Rows that lie a multiple of 4 KiB apart evict each other from one set of the first-level
  /// cache. Those whose distance only the launch knows often do.
  unsigned widthForBlocks(unsigned axis) const {
    constexpr unsigned cacheWays = 8;
    constexpr int64_t wayBytes = 4096;
    ParameterSet conflicting = 0;
    unsigned width = native;
    for (const AccessTraits &access : traits.accesses) {
      if (!access.isGlobal || !walksAlongRow(access, axis))
        continue;
      if (const Slope pitch = access.along[axis]; pitch.kind == Slope::Symbolic)
        width = std::min(width, cacheWays);
      else if (pitch.kind == Slope::Known && pitch.step % wayBytes == 0)
        conflicting |= parameterBit(access.parameter.value_or(0));
    }
    return conflicting == 0 ? width
                            : std::clamp<unsigned>(bit_floor(cacheWays / popcount(conflicting)),
                                                   shortestRow, width);
  }

  void reorderLoops(PlanChoice &choice) const {
    constexpr double cachedElements = 1 << 15;
    // An outer loop mostly walks the same column again, and finds one this short in the cache.
    constexpr double cachedColumn = 64;
    Plan &plan = choice.plan;
    LaneLayout &lanes = plan.lanes;
    if (findInHotLoop([&](const AccessTraits &access) {
          return walksAlongRow(access, lanes.axes[0]) &&
                 traits.loops[access.loop].size <= largestBlockedLoop;
        })) {
      plan.block = blockIterations;
      lanes.width = widthForBlocks(lanes.axes[0]);
      choice.widthReason =
          lanes.width == native ? WidthReason::FillsRegister : WidthReason::CacheWays;
      choice.reasons.push_back(formatv("a loop loads blocks of {0} and transposes them, because "
                                       "each work-item walks along a row of its own",
                                       plan.block));
    } else if (findInHotLoop([&](const AccessTraits &access) {
                 return walksDownColumn(access, lanes) &&
                        (traits.loops[access.loop].parent == 0 ||
                         launch.iterations[access.loop] > cachedColumn) &&
                        launch.iterations[access.loop] * double(launch.items) >= cachedElements &&
                        launch.extent[lanes.axes[0]] >= 8 * uint64_t(native);
               })) {
      setChunk(plan, true);
      choice.reasons.push_back(
          formatv("a loop does {0} iterations for each vector in turn, because "
                  "each work-item walks down a column",
                  plan.chunk));
    }
    const unsigned rows = plan.block != 0 ? 8 : 4;
    if (hasRoomForRows(lanes, rows) && findInHotLoop([&](const AccessTraits &access) {
          return isShared(access, lanes) && traits.loops[access.loop].size <= largestSharedLoop;
        })) {
      lanes.rows = rows;
      if (lanes.width > 2 * native) {
        lanes.width = 2 * native;
        choice.widthReason = WidthReason::SharedLoads;
      }
      choice.reasons.push_back(formatv("each lane does {0} work-items along {1} at once, because "
                                       "they share loads in a loop",
                                       rows, axisNames[lanes.axes[1]]));
    }
  }

  const KernelTraits &traits;
  const LaunchOutline &launch;
  const CostModel model;
  const unsigned native;
};

} // namespace

StringRef describe(WidthReason reason) {
  switch (reason) {
  case WidthReason::FillsRegister:
    return "that fills a register";
  case WidthReason::CostlyGathers:
    return "gathers would cost more than vectors save";
  case WidthReason::FewItems:
    return "too few work-items would share a vector";
  case WidthReason::LongChains:
    return "two registers hide the latency of long chains";
  case WidthReason::SmallLoop:
    return "several registers hide the latency of a small loop";
  case WidthReason::ShortRows:
    return "that suits the length of a row of work-items";
  case WidthReason::Subgroup:
    return "that is one subgroup";
  case WidthReason::SharedLoads:
    return "that leaves registers for several rows";
  case WidthReason::CacheWays:
    return "the memory that more lanes walk along could clash in the cache";
  case WidthReason::Requested:
    return "it was asked for";
  }
  llvm_unreachable("every reason has its words");
}

std::string describe(const Plan &plan) {
  const auto &[lanes, tile, chunk, block, streams, prefetches, isThorough, isForAnyGroup,
               fixesValues, isHasty] = plan;
  std::string text = formatv("width {0} along {1}, then {2}", lanes.width, axisNames[lanes.axes[0]],
                             axisNames[lanes.axes[1]]);
  const auto append = [&](bool applies, const std::string &words) {
    text += applies ? ", " + words : "";
  };
  append(!lanes.byRows, "packed rows");
  append(lanes.rows > 1, formatv("{0} rows at once", lanes.rows));
  append(chunk != 0, formatv("chunks of {0}", chunk));
  append(block != 0, formatv("blocks of {0}", block));
  append(lanes.inRuns, formatv("tiles of {0} x {1}", tile.length, tile.rows));
  append(streams, "streaming stores");
  append(prefetches, "prefetches");
  append(isThorough, "thorough");
  append(isHasty, "hasty");
  append(isForAnyGroup, "any local size");
  append(fixesValues, "constant arguments");
  return text;
}

const AccessTraits *streamedOutput(const KernelTraits &traits, unsigned axis) {
  const auto found = find_if(traits.accesses, [&](const AccessTraits &access) {
    return access.isOutput && access.bytes >= 2 && isPowerOf2_32(access.bytes) &&
           access.along[axis].is(access.bytes);
  });
  return found == traits.accesses.end() ? nullptr : &*found;
}

PlanChoice choosePlan(const KernelTraits &traits, const LaunchOutline &launch, bool isThorough) {
  PlanChoice choice = Planner(traits, launch).choose(isThorough);
  choice.plan.isForAnyGroup = !launch.isExact;
  return choice;
}

std::vector<Plan> alternativesTo(const Plan &plan, const KernelTraits &traits,
                                 const LaunchOutline &launch) {
  return Planner(traits, launch).alternativesTo(plan);
}

} // namespace lanewise::cpu
