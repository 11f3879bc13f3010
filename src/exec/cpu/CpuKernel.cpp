#include "exec/cpu/CpuKernel.h"

#include "exec/cpu/Slices.h"
#include "runtime/Resources.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

using namespace llvm;

namespace lanewise {
namespace {

/// After this many local sizes, a brief launch with yet another starts with code for any size.
constexpr size_t specializedGroups = 2;
/// With this many variants loaded, a kernel's search for faster ones ends, and a new class of
/// launches gets code that assumes nothing about local sizes and overlaps.
constexpr size_t mostVariants = 48;
constexpr size_t mostClasses = 256;
/// Before a kernel has been timed, this turns its estimated instructions into seconds.
constexpr double secondsForInstruction = 0.05e-9;

/// A long launch gets more tiles, since the last one keeps the other threads waiting.
constexpr double secondsForTile = 0.5e-3, mostTilesForThread = 256;

/// In a shorter row, lining vectors up with the cache costs more in edges than it gains.
constexpr uint64_t fewestStreamedVectors = 8;

std::string tuningKey(const LaunchClass &launches, const CpuOptions &options) {
  return formatv("{0} {1} {2} {3} {4}; {5}", options.width, options.subgroupSize, launches.isLong,
                 launches.outgrowsCache, toField(launches.magnitudes), keyOf(launches.assumed));
}

cpu::ParameterSet buffersOf(const Signature &signature) {
  cpu::ParameterSet buffers = 0;
  for (const auto [index, parameter] : enumerate(signature.parameters))
    if (parameter.kind == Parameter::GlobalBuffer)
      buffers |= cpu::parameterBit(index);
  return buffers;
}

} // namespace

void CpuKernel::explain(const Twine &text) const {
  static const bool isWanted =
      !is_contained({"", "0"}, sys::Process::GetEnv("LANEWISE_EXPLAIN").value_or(""));
  if (isWanted)
    errs() << ("lanewise: '" + variants.name + "' " + text + "\n").str();
}

PlannedLaunch::ClassEntry &CpuKernel::entryFor(LaunchFacts &facts) {
  if (const auto found = classes.find(facts.launchClass); found != classes.end())
    return *found;
  cpu::Specialization &assumed = facts.launchClass.assumed;
  if (variants.size() >= mostVariants || classes.size() >= mostClasses) {
    assumed.distinct = 0;
    assumed.localSize.reset();
    if (!facts.outline.inRuns) {
      facts.outline.isExact = false;
      facts.launchClass.magnitudes = {};
    }
    if (const auto found = classes.find(facts.launchClass); found != classes.end())
      return *found;
  }
  const CpuOptions &options = variants.options;
  facts.outline.threads = options.threads != 0 ? options.threads : usableCores();
  facts.outline.width = options.width;
  facts.outline.subgroupSize = options.subgroupSize;
  cpu::LaunchOutline outline = facts.outline;
  if (assumed.localSize && (facts.launchClass.isLong || localSizes.size() < specializedGroups))
    localSizes.insert(*assumed.localSize);
  outline.isExact &= !assumed.localSize || localSizes.contains(*assumed.localSize);
  cpu::Plan first = cpu::choosePlan(traits, outline, facts.launchClass.isLong).plan;
  if (options.adjustPlan)
    options.adjustPlan(first, traits, outline);
  PlannedLaunch::ClassEntry &entry =
      *classes.try_emplace(facts.launchClass, traits, facts, first).first;
  if (const auto saved = variants.recall("tuning", tuningKey(facts.launchClass, options)))
    entry.second.restore(*saved);
  const Size3 extent = facts.box.extent();
  const cpu::ParameterSet overlapping = traits.written & buffersOf(signature) & ~assumed.distinct;
  explain(formatv(
      "starts, for {0:$[ x ]} work-items{1} and {2} buffers, with {3}",
      make_range(extent.begin(), extent.end()), assumed.clipped ? " that pass its guard" : "",
      overlapping != 0 ? "overlapping" : "distinct", describe(entry.second.champion())));
  return entry;
}

CpuKernel::Turn CpuKernel::turnFor(const PlannedLaunch &launch, const cpu::Plan &plan,
                                   const cpu::Box &box) {
  const auto &[launches, tuner] = *launch.entry;
  Turn turn{box, plan, launches.assumed, plan != tuner.champion()};
  if (plan.isForAnyGroup)
    turn.assumed.localSize.reset();
  if (plan.fixesValues)
    turn.assumed.values = tuner.stableValues();
  const unsigned axis = plan.lanes.axes[0], width = plan.lanes.width;
  if (plan.streams && plan.lanes.inRuns && box.extent()[axis] >= fewestStreamedVectors * width)
    turn.margin = (launch.lineStart[axis] - box.begin[axis]) % width;
  turn.assumed.alignedRuns &= box.begin[axis] % width == 0 && turn.margin == 0;
  return turn;
}

Expected<LaunchCode> CpuKernel::codeFor(Turn &turn, CompileRunner runner) {
  auto &[box, plan, assumed, isChallenger, seconds, margin] = turn;
  const cpu::LaneLayout &lanes = plan.lanes;
  const Size3 extent = lanes.inOrder(box.extent());
  LaunchCode code{.tile = plan.tile,
                  .margin = margin,
                  .isBrief =
                      !traits.needsOrder && std::chrono::duration<double>(seconds) < briefTime};
  if (plan.chunk == 0)
    code.tile.forEachThread = unsigned(
        std::clamp<double>(seconds / secondsForTile, code.tile.forEachThread, mostTilesForThread));
  assumed.wholeVectors = false;
  // A plan that is not thorough is for brief launches, which do not repay a second compilation.
  if (lanes.inRuns && !plan.isThorough)
    code.edge = variants.findLoaded(assumed, plan);
  if (code.edge)
    return code;
  const bool hasEdge =
      lanes.inRuns && (margin != 0 || extent[0] % lanes.width != 0 || extent[1] % lanes.rows != 0);
  if (!hasEdge ||
      (plan.isThorough && !traits.needsOrder && extent[0] >= 2 * uint64_t(lanes.width) &&
       extent[1] >= lanes.rows) ||
      (lanes.rows > 1 && extent[0] >= lanes.width)) {
    assumed.wholeVectors = lanes.inRuns;
    if (Error error = variants.find(assumed, plan, runner).moveInto(code.whole))
      return error;
  }
  if (hasEdge) {
    cpu::Plan edge = plan;
    edge.lanes.rows = 1;
    if (code.whole)
      edge.lanes.width = std::min(lanes.width, traits.nativeWidth);
    assumed.wholeVectors = false;
    if (Error error = variants.find(assumed, edge, runner).moveInto(code.edge))
      return error;
  }
  return code;
}

Expected<PlannedLaunch> CpuKernel::plan(const NDRange &range, ArrayRef<LaunchArgument> arguments,
                                        CompileRunner runner) {
  LaunchFacts facts = factsOf(traits, signature, range, arguments);
  if (facts.outline.items == 0)
    return PlannedLaunch();
  std::unique_lock lock(mutex);
  PlannedLaunch::ClassEntry &entry = entryFor(facts);
  entry.second.noteValues(facts.values);
  const PlannedLaunch launch{&entry, facts.box, facts.estimatedWork, facts.lineStart};
  Turn turn = turnFor(launch, entry.second.champion(), facts.box);
  lock.unlock();
  if (Error error = codeFor(turn, runner).takeError())
    return error;
  return launch;
}

CpuKernel::Turn CpuKernel::nextTurn(const PlannedLaunch &launch, const cpu::Box &rest,
                                    const Size3 &local, unsigned threads, bool tunes) {
  const std::scoped_lock lock(mutex);
  Tuner &tuner = launch.entry->second;
  const bool isTimed = tuner.secondsForItem() != 0;
  const double secondsForItem =
      isTimed ? tuner.secondsForItem()
              : launch.estimatedWork * secondsForInstruction / double(launch.box.items());
  // The first turn only measures, so that a wrong estimate cannot start a compilation.
  const double eagerness = variants.options.eagerness;
  if (tunes && (isTimed || eagerness > 1))
    tuner.challengeIfRepaid(variants.compileSeconds / eagerness,
                            secondsForItem * double(rest.items()));
  if (tunes && tuner.isDueling() && variants.size() >= mostVariants)
    tuner.settle();
  const bool isSliced =
      tunes && !traits.needsOrder && !tuner.isSettled() && (tuner.isDueling() || !isTimed);
  Turn turn = turnFor(launch, tunes ? tuner.current() : tuner.champion(),
                      isSliced ? sliceOf(launch.box, rest,
                                         {tuner.champion(), tuner.challenger(), local, threads,
                                          secondsForItem * eagerness})
                               : rest);
  turn.seconds = secondsForItem * double(turn.box.items());
  return turn;
}

void CpuKernel::endTurn(PlannedLaunch::ClassEntry &entry, uint64_t items, uint64_t launchItems,
                        std::chrono::nanoseconds time) {
  const std::scoped_lock lock(mutex);
  Tuner &tuner = entry.second;
  const double seconds = std::chrono::duration<double>(time).count();
  if (const std::optional<std::string> outcome = tuner.record(items, seconds, launchItems))
    explain(*outcome);
  if (tuner.takeNews())
    variants.remember("tuning", tuningKey(entry.first, variants.options), tuner.save());
}

Expected<std::chrono::nanoseconds> CpuKernel::run(const PlannedLaunch &launch, const NDRange &range,
                                                  ArrayRef<LaunchArgument> arguments,
                                                  const LaunchHost &host) {
  std::chrono::nanoseconds total{};
  if (!launch.entry)
    return total;
  std::atomic_flag &isInUse = launch.entry->second.isInUse;
  const bool tunes = variants.options.tunes && !isInUse.test_and_set();
  const scope_exit leave([&] {
    if (tunes)
      isInUse.clear();
  });
  for (cpu::Box rest = launch.box; rest.items() != 0;) {
    Turn turn = nextTurn(launch, rest, *range.local, host.launcher.threads, tunes);
    const auto runner = [&](function_ref<Error()> compile) {
      const auto start = std::chrono::steady_clock::now();
      Error error = host.runner(compile);
      if (host.startsLate && rest.items() == launch.box.items())
        host.startsLate();
      const std::scoped_lock lock(mutex);
      launch.entry->second.charge((std::chrono::steady_clock::now() - start) /
                                  variants.options.eagerness);
      return error;
    };
    Expected<LaunchCode> code = codeFor(turn, runner);
    if (!code && !turn.isChallenger)
      return code.takeError();
    if (!code) {
      explain("drops " + describe(turn.plan) + ": " + toString(code.takeError()));
      const std::scoped_lock lock(mutex);
      launch.entry->second.disqualify();
      continue;
    }
    auto time = host.launcher.launch(*code, range, turn.box, signature, arguments);
    if (!time)
      return time;
    total += *time;
    if (tunes)
      endTurn(*launch.entry, turn.box.items(), launch.box.items(), *time);
    rest = without(rest, turn.box);
  }
  return total;
}

} // namespace lanewise
