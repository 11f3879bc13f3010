#include "exec/interp/WorkGroups.h"

#include <deque>

using namespace llvm;

namespace lanewise::interp {
namespace {

/// The rounds in which some subgroup polls, before a work-group of CUDA lets another one run.
constexpr unsigned roundsPerTurn = 64;

enum class Pause : uint8_t { Finished, Polling, AtGridBarrier };

/// What `LaunchContext` and its memory hold of a work-group is kept here while another one runs.
struct WorkGroup {
  Size3 id{}, size{};
  uint64_t number = 0;
  std::vector<Subgroup> subgroups;
  NamedBarriers namedBarriers{};
  SimulatedMemory::GroupMemory memory;
};

void swapState(LaunchContext &context, WorkGroup &group) {
  context.group = group.id;
  context.groupNumber = group.number;
  context.local = group.size;
  std::swap(context.namedBarriers, group.namedBarriers);
  context.memory.swapGroup(group.memory);
  context.witnesses.inGroup.clear();
}

void noteBarrier(const LaunchContext &context, ArrayRef<Subgroup> subgroups,
                 const Subgroup &waiting) {
  HappensBefore &order = context.races->order;
  if (waiting.isAtGridBarrier())
    return order.arriveAtGridBarrier(context.groupNumber, waiting.barrierSpaces());
  HappensBefore::Meeting meeting{{}, {}, waiting.barrierSpaces()};
  for (const Subgroup &subgroup : subgroups)
    subgroup.attend(meeting);
  order.meet(context.groupNumber, meeting);
}

/// Lets the subgroups pass the barrier that they must all be at, since none can run.
Expected<bool> passBarrier(const LaunchContext &context, MutableArrayRef<Subgroup> subgroups,
                           const Subgroup &waiting) {
  for (const Subgroup &subgroup : subgroups)
    if (Error error = subgroup.checkAtBarrier())
      return error;
  for (const Subgroup &subgroup : subgroups)
    if (Error error = waiting.checkSameBarrier(subgroup))
      return error;
  if (context.races)
    noteBarrier(context, subgroups, waiting);
  const bool isForGrid = waiting.isAtGridBarrier();
  for (Subgroup &subgroup : subgroups)
    subgroup.passBarrier();
  return isForGrid;
}

Expected<Pause> takeTurn(const LaunchContext &context, MutableArrayRef<Subgroup> subgroups) {
  for (unsigned rounds = 0; rounds < roundsPerTurn || !context.isCuda;) {
    bool anyRan = false;
    for (Subgroup &subgroup : subgroups) {
      Expected<bool> ran = subgroup.run();
      if (!ran)
        return ran.takeError();
      anyRan |= *ran;
    }
    rounds += any_of(subgroups, std::mem_fn(&Subgroup::isPolling));
    const Subgroup *waiting = find_if_not(subgroups, std::mem_fn(&Subgroup::isFinished));
    if (waiting == subgroups.end())
      return Pause::Finished;
    if (anyRan)
      continue;
    Expected<bool> isForGrid = passBarrier(context, subgroups, *waiting);
    if (!isForGrid)
      return isForGrid.takeError();
    if (*isForGrid)
      return Pause::AtGridBarrier;
  }
  return Pause::Polling;
}

Size3 countsOf(const NDRange &range) {
  Size3 counts;
  for (const unsigned axis : seq(3U))
    counts[axis] = divideCeil(range.global[axis], (*range.local)[axis]);
  return counts;
}

/// Makes `group` the work-group of that number and the current one. It keeps its storage if it can.
Error start(LaunchContext &context, WorkGroup &group, uint64_t number) {
  const Size3 counts = countsOf(context.range), &whole = *context.range.local;
  const Size3 before = group.size;
  group.id = {number % counts[0], number / counts[0] % counts[1], number / counts[0] / counts[1]};
  for (const unsigned axis : seq(3U))
    group.size[axis] =
        std::min(whole[axis], context.range.global[axis] - group.id[axis] * whole[axis]);
  group.number = number;
  group.namedBarriers = {};
  if (context.races)
    context.races->order.startGroup(number, volume(group.size));
  swapState(context, group);
  if (group.size != before) {
    group.subgroups.clear();
    group.subgroups.reserve(context.subgroupCount());
    for (unsigned id = 0; id < context.subgroupCount(); ++id)
      group.subgroups.emplace_back(context, id);
  }
  context.memory.renewLocal();
  for (Subgroup &subgroup : group.subgroups)
    if (Error error = subgroup.start())
      return error;
  return Error::success();
}

} // namespace

Error runGroups(LaunchContext &context) {
  const uint64_t count = volume(countsOf(context.range));
  std::deque<WorkGroup> ready, atBarrier;
  WorkGroup group;
  // New work-groups and those that have polled take turns.
  bool prefersNew = true;
  for (uint64_t started = 0; started < count || !ready.empty() || !atBarrier.empty();) {
    if (started == count && ready.empty()) {
      std::swap(ready, atBarrier);
      if (context.races)
        context.races->order.openGridBarrier();
    }
    const bool isNew = started < count && (prefersNew || ready.empty());
    prefersNew = !isNew;
    if (!isNew) {
      group = std::move(ready.front());
      ready.pop_front();
      swapState(context, group);
    } else if (Error error = start(context, group, started++)) {
      return error;
    }
    Expected<Pause> pause = takeTurn(context, group.subgroups);
    swapState(context, group);
    if (!pause)
      return pause.takeError();
    if (*pause != Pause::Finished)
      (*pause == Pause::Polling ? ready : atBarrier).push_back(std::exchange(group, {}));
    else if (context.races)
      context.races->finishGroup(group.number);
  }
  return Error::success();
}

} // namespace lanewise::interp
