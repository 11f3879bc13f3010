#include "target/cpu/CostModel.h"

#include "support/CacheLine.h"

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// For a loop whose count has no formula.
constexpr double unknownIterations = 16;
constexpr uint64_t typicalSize = 1024;

constexpr double scalarInstruction = 0.35, vectorInstruction = 0.5;
/// What a branch on a work-item's data costs scalar code on average, for its mispredictions.
constexpr double divergentBranch = 1.5;
/// At a barrier, scalar code ends one loop over the work-items and starts another.
constexpr double scalarBarrier = 5;
/// The latency of an addition of floats, which bounds an iteration that waits for the last one.
constexpr double chainLatency = 3.5;
/// For each lane: a load that is part of a block, one with a stride, and one from anywhere. A store
/// costs more by a factor.
constexpr double blockLoad = 0.4, stridedLoad = 1, irregularLoad = 1.6, storeFactor = 1.5;
/// For each byte of a lane's stride, if a vector is loaded whole and then shuffled.
constexpr double shuffledByte = 0.05;
/// The share of its time that a loop takes if LLVM can vectorize it within one work-item.
constexpr double vectorizedLoop = 0.4;
/// What any code pays for leaving the cache line of the previous work-item or iteration.
constexpr double newLine = 1.5;
/// The share of lanes at work in a divergent loop, with a counter and without one.
constexpr double busyIfCounted = 0.6, busyIfNot = 0.35;

/// Whether scalar code finds the address near the one before.
bool staysInLine(const AccessTraits &access, unsigned axis) {
  const Slope slope = access.loop == 0 ? access.along[axis] : access.inLoop;
  return !access.isGlobal || slope.kind == Slope::Irregular ||
         (slope.kind == Slope::Known && slope.step > -cacheLine && slope.step < cacheLine);
}

} // namespace

SmallVector<double, 8> estimateIterations(const KernelTraits &traits, const FormulaValues &values) {
  const auto valueOf = [&](FormulaIndex index) {
    return double(SignExtend64(values[index], traits.formulas[index].bits));
  };
  SmallVector<double, 8> iterations = {1};
  for (const LoopTraits &loop : drop_begin(traits.loops)) {
    // A start that has no formula is usually the counter of an outer loop, as in a triangle.
    const double step = loop.increment ? std::abs(valueOf(*loop.increment)) : 0;
    if (step == 0 || !loop.bound)
      iterations.push_back(unknownIterations);
    else if (loop.start)
      iterations.push_back(std::abs(valueOf(*loop.bound) - valueOf(*loop.start)) / step);
    else
      iterations.push_back(std::max(unknownIterations, std::abs(valueOf(*loop.bound)) / step / 2));
  }
  return iterations;
}

LaunchOutline typicalLaunch(const KernelTraits &traits, size_t parameters,
                            const std::optional<Size3> &localSize, bool inRuns) {
  NDRange range{3, {1, 1, 1}, localSize.value_or(Size3{1, 1, 1})};
  for (auto [size, local, isUsed] : zip(range.global, *range.local, traits.usesDimension))
    size = isUsed ? alignTo(typicalSize, local) : local;
  const std::vector<uint64_t> arguments(parameters, typicalSize);
  return {.extent = inRuns ? range.global : localSize.value_or(Size3{typicalSize, 1, 1}),
          .isExact = inRuns || localSize,
          .inRuns = inRuns,
          .items = typicalSize * volume(range.global),
          .iterations = estimateIterations(traits, evaluate(traits.formulas, range, arguments))};
}

bool isContiguous(const AccessTraits &access, unsigned axis) {
  const Slope slope = access.along[axis];
  const int64_t widest = 4 * int64_t(access.bytes);
  return slope.kind == Slope::Known && slope.step != 0 && slope.step >= -widest &&
         slope.step <= widest;
}

bool isScattered(const AccessTraits &access, unsigned axis) {
  return !access.along[axis].isZero() && !isContiguous(access, axis);
}

bool walksAlongRow(const AccessTraits &access, unsigned axis) {
  return isScattered(access, axis) && access.inLoop.is(access.bytes) &&
         access.bytes <= sizeof(double);
}

CostModel::CostModel(const KernelTraits &traits, const LaunchOutline &launch)
    : traits(traits), launch(launch) {
  for (auto [loop, iterations] : zip(traits.loops, launch.iterations)) {
    weights.push_back(weights.empty() ? 1 : weights[loop.parent] * iterations);
    work += weights.back() * loop.size;
  }
}

bool CostModel::isMap(size_t loop) const {
  bool moves = false;
  for (const AccessTraits &access : traits.accesses)
    if (access.loop == loop) {
      const bool walks =
          access.inLoop.is(access.bytes) || access.inLoop.is(2 * int64_t(access.bytes));
      if (!walks && !access.inLoop.isZero())
        return false;
      moves |= walks;
    }
  return moves;
}

double CostModel::scalarCycles(unsigned axis) const {
  double cycles = 0;
  for (auto [index, loop, weight] : enumerate(traits.loops, weights)) {
    // The exit of a counted loop is mostly predicted.
    const LoopInLanes &lanes = loop.along[axis];
    const unsigned branches = lanes.divergentBranches -
                              (lanes.diverges && loop.increment && lanes.divergentBranches != 0);
    const double own =
        loop.size * scalarInstruction + loop.barriers * scalarBarrier + branches * divergentBranch;
    cycles += weight * (loop.hasChain                   ? std::max(chainLatency, own)
                        : branches == 0 && isMap(index) ? vectorizedLoop * own
                                                        : own);
  }
  for (const AccessTraits &access : traits.accesses)
    cycles += staysInLine(access, axis) ? 0 : weights[access.loop] * newLine;
  return cycles;
}

double CostModel::busyLanes(const LoopTraits &loop, unsigned axis) const {
  const double own = !loop.along[axis].diverges ? 1 : loop.increment ? busyIfCounted : busyIfNot;
  return loop.parent == 0 ? own : std::min(own, busyLanes(traits.loops[loop.parent], axis));
}

double CostModel::gatherCycles(const AccessTraits &access, unsigned axis) const {
  if (!isScattered(access, axis)) {
    const int64_t step = std::abs(access.along[axis].step);
    return step * access.components > access.bytes ? shuffledByte * double(step) : 0;
  }
  const bool isRegular = access.along[axis].kind != Slope::Irregular;
  const double load = walksAlongRow(access, axis) && isRegular
                          ? blockLoad * std::max(1.0, access.bytes / 4.0)
                      : isRegular ? stridedLoad
                                  : irregularLoad;
  const double pieces = std::max(1.0, access.bytes / 16.0);
  return pieces * load * (access.isStore ? storeFactor : 1) +
         (staysInLine(access, axis) ? 0 : newLine);
}

double CostModel::vectorCycles(unsigned axis) const {
  double cycles = 0;
  for (auto [loop, weight] : zip(traits.loops, weights))
    cycles += weight * std::max(loop.size, loop.along[axis].wideSize) * vectorInstruction /
              traits.nativeWidth / busyLanes(loop, axis);
  for (const AccessTraits &access : traits.accesses)
    cycles += weights[access.loop] * gatherCycles(access, axis) /
              busyLanes(traits.loops[access.loop], axis);
  return cycles;
}

double CostModel::occupancy(unsigned axis) const {
  if (!launch.isExact)
    return 1;
  const uint64_t extent = launch.extent[axis];
  const uint64_t vectorsInRow = divideCeil(extent, traits.nativeWidth);
  // A short row gets vectors of 256 bits, of which a processor runs up to twice as many at once.
  constexpr unsigned halfWidth = 8;
  if (!launch.inRuns && extent <= halfWidth)
    return double(extent) / std::min(traits.nativeWidth * double(vectorsInRow), double(halfWidth));
  if (!launch.inRuns)
    return double(extent) / double(vectorsInRow * traits.nativeWidth);
  const uint64_t vectors = launch.items / extent * vectorsInRow;
  return double(divideCeil(launch.items, launch.threads)) /
         double(divideCeil(vectors, launch.threads) * traits.nativeWidth);
}

} // namespace lanewise::cpu
