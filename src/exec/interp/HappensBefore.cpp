#include "exec/interp/HappensBefore.h"

#include "ir/WorkGroup.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

constexpr std::array flagOfSpace = {localMemoryFence, globalMemoryFence};

} // namespace

uint32_t VectorClock::at(WorkItem who) const {
  const auto found = groups.find(who.group);
  return found != groups.end() && who.item < found->second.size() ? found->second[who.item] : 0;
}

void VectorClock::set(WorkItem who, uint32_t time) {
  std::vector<uint32_t> &times = groups[who.group];
  times.resize(std::max<size_t>(times.size(), who.item + 1));
  times[who.item] = time;
}

void VectorClock::join(const VectorClock &other) {
  singles.insert(other.singles.begin(), other.singles.end());
  for (const auto &[group, theirs] : other.groups) {
    std::vector<uint32_t> &ours = groups[group];
    ours.resize(std::max(ours.size(), theirs.size()));
    for (size_t item = 0; item < theirs.size(); ++item)
      ours[item] = std::max(ours[item], theirs[item]);
  }
}

void HappensBefore::join(Views &into, const Views &from, unsigned spaces) {
  for (auto [ours, theirs, flag] : zip(into, from, flagOfSpace)) {
    if ((spaces & flag) == 0)
      continue;
    ours.known.join(theirs.known);
    ours.released.join(theirs.released);
    ours.releasedWidely.join(theirs.releasedWidely);
    ours.pending.join(theirs.pending);
    ours.pendingWidely.join(theirs.pendingWidely);
  }
}

void HappensBefore::startGroup(uint64_t group, unsigned size) {
  groups[group] = {std::vector<Views>(size)};
}

void HappensBefore::finishGroup(uint64_t group) {
  arriveAtGridBarrier(group, allMemoryFence);
  groups.erase(group);
  cells.erase(cells.lower_bound({group, 0}), cells.lower_bound({group + 1, 0}));
}

uint32_t HappensBefore::tick(WorkItem who) {
  Views &views = viewsOf(who);
  const uint32_t time = views.front().known.at(who) + 1;
  for (View &view : views)
    view.known.set(who, time);
  return time;
}

void HappensBefore::fence(WorkItem who, unsigned spaces, bool isWide) {
  for (auto [view, flag] : zip(viewsOf(who), flagOfSpace)) {
    if ((spaces & flag) == 0)
      continue;
    view.known.join(view.pending);
    if (isWide) {
      view.known.join(view.pendingWidely);
      view.releasedWidely = view.known;
    }
    view.released = view.known;
  }
}

void HappensBefore::readAtomically(WorkItem who, Cell cell, bool acquires, bool isWide) {
  for (auto [view, message] : zip(viewsOf(who), cells[cell])) {
    (acquires ? view.known : view.pending).join(message.forOwnGroup[who.group]);
    if (isWide)
      (acquires ? view.known : view.pendingWidely).join(message.forAll);
  }
}

void HappensBefore::writeAtomically(WorkItem who, Cell cell, bool releases, bool isWide,
                                    bool replaces) {
  for (auto [view, message] : zip(viewsOf(who), cells[cell])) {
    if (replaces)
      message = {};
    const auto publish = [&](VectorClock &to, const VectorClock &released) {
      to.join(released);
      if (!released.isEmpty())
        to.add(who, view.known.at(who));
    };
    publish(message.forOwnGroup[who.group], releases ? view.known : view.released);
    if (isWide)
      publish(message.forAll, releases ? view.known : view.releasedWidely);
  }
}

void HappensBefore::meet(uint64_t group, ArrayRef<Meeting> meetings) {
  std::vector<Views> arrived(meetings.size());
  for (auto [meeting, all] : zip(meetings, arrived))
    for (const unsigned item : meeting.arriving)
      join(all, viewsOf({group, item}), meeting.spaces);
  for (auto [meeting, all] : zip(meetings, arrived))
    for (const unsigned item : meeting.leaving)
      join(viewsOf({group, item}), all, meeting.spaces);
}

void HappensBefore::arriveAtNamedBarrier(WorkItem who, unsigned number, bool waits) {
  NamedBarrier &barrier = groups.at(who.group).namedBarriers[number];
  join(barrier.arrived, viewsOf(who), allMemoryFence);
  if (waits)
    barrier.waiting.push_back(who.item);
}

void HappensBefore::openNamedBarrier(uint64_t group, unsigned number) {
  NamedBarrier &barrier = groups.at(group).namedBarriers[number];
  for (const unsigned item : std::exchange(barrier.waiting, {}))
    join(viewsOf({group, item}), barrier.arrived, allMemoryFence);
}

void HappensBefore::arriveAtGridBarrier(uint64_t group, unsigned spaces) {
  groups.at(group).gridSpaces = spaces;
  for (const Views &views : groups.at(group).items)
    join(atGridBarrier, views, spaces);
}

void HappensBefore::openGridBarrier() {
  for (Group &group : make_second_range(groups))
    for (Views &views : group.items)
      join(views, atGridBarrier, group.gridSpaces);
}

} // namespace lanewise::interp
