#include "monitor/Ordering.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

using namespace llvm;

namespace lanewise::monitor {
namespace {

/// A clock has a time for a whole work-group, for each of its subgroups, and for each work-item.
/// All that these did before that time is known.
constexpr uint32_t groupSlot = 0, firstSubgroupSlot = 1,
                   firstItemSlot = firstSubgroupSlot + limits::workGroupSize;
constexpr unsigned slotBits = 14;
static_assert(firstItemSlot + limits::workGroupSize <= 1 << slotBits);

uint64_t keyOf(uint64_t group, uint32_t slot) { return group << slotBits | slot; }

/// For the atomic writes that a work-item makes at one site.
uint64_t keyOf(uint64_t group, uint32_t item, uint32_t site) {
  constexpr unsigned siteShift = 46;
  return keyOf(group, firstItemSlot + item) | uint64_t(site + 1) << siteShift;
}

constexpr std::array bothSpaces{Local, Global};

bool isFlagged(unsigned flags, Space space) { return (flags >> space & 1) != 0; }

} // namespace

Ordering::View &Ordering::View::operator|=(const View &other) {
  known |= other.known;
  for (const Reach reach : {Near, Far}) {
    released[reach] |= other.released[reach];
    pending[reach] |= other.pending[reach];
  }
  return *this;
}

void Ordering::start(LaunchOrdering *shared, uint64_t number, uint32_t size, unsigned lanes) {
  launch = shared;
  group = number;
  items = size;
  subgroupSize = lanes;
  time = anyBarrierTime = 1;
  gridTime = gridPassages = unshared = 0;
  barrierTimes.fill(1);
  subgroupTimes.assign(divideCeil(items, subgroupSize), {1, 1});
}

void Ordering::finish() {
  // A work-group that has exited counts as having arrived.
  if (launch)
    arriveAtGrid();
  views.clear();
  published.clear();
  named.clear();
}

uint64_t Ordering::lanesOf(uint32_t subgroup) const {
  return maskTrailingOnes<uint64_t>(std::min(subgroupSize, items - subgroup * subgroupSize));
}

bool Ordering::happensBefore(const Epoch &earlier, uint32_t site, uint32_t item,
                             Space space) const {
  const uint32_t subgroup = earlier.item >> countr_zero(subgroupSize);
  if (earlier.group == group &&
      (earlier.item == item || earlier.time < barrierTimes[space] ||
       ((earlier.item ^ item) < subgroupSize && earlier.time < subgroupTimes[subgroup][space])))
    return true;
  if (earlier.time < gridTime)
    return true;
  return !views.empty() &&
         any_of(std::array{keyOf(earlier.group, groupSlot),
                           keyOf(earlier.group, firstSubgroupSlot + subgroup),
                           keyOf(earlier.group, firstItemSlot + earlier.item),
                           keyOf(earlier.group, earlier.item, site)},
                [&](uint64_t key) { return earlier.time < views[item][space].known.at(key); });
}

Ordering::View &Ordering::viewOf(uint32_t item, Space space) {
  views.resize(items);
  unshared |= 1 << space;
  return views[item][space];
}

Clock Ordering::pastOf(uint32_t item, Space space) {
  const uint32_t subgroup = item / subgroupSize;
  Clock past(keyOf(group, firstItemSlot + item), time + 1);
  if (barrierTimes[space] > 1)
    past |= {keyOf(group, groupSlot), barrierTimes[space]};
  if (subgroupTimes[subgroup][space] > barrierTimes[space])
    past |= {keyOf(group, firstSubgroupSlot + subgroup), subgroupTimes[subgroup][space]};
  return past |= viewOf(item, space).known;
}

/// Gives the work-items all that any of them has.
void Ordering::share(auto members, unsigned flags, const Clock &more) {
  for (const Space space : bothSpaces) {
    if (!isFlagged(flags, space))
      continue;
    View all{more, {}, {}};
    for (const uint32_t item : members)
      all |= viewOf(item, space);
    for (const uint32_t item : members)
      views[item][space] = all;
  }
}

void Ordering::passBarrier(unsigned flags) {
  anyBarrierTime = ++time;
  for (const Space space : bothSpaces)
    if (isFlagged(flags, space))
      barrierTimes[space] = time;
  share(seq(items), flags & unshared, {});
  unshared &= ~flags;
}

void Ordering::passSubgroupBarrier(uint32_t subgroup, uint64_t lanes, unsigned flags) {
  ++time;
  lanes &= lanesOf(subgroup);
  SmallVector<uint32_t, limits::subgroupSize> members;
  const bool isWhole = lanes == lanesOf(subgroup);
  if (!isWhole || (flags & unshared) != 0)
    for (const unsigned lane : LanesOf{lanes})
      members.push_back(subgroup * subgroupSize + lane);
  if (isWhole) {
    for (const Space space : bothSpaces)
      if (isFlagged(flags, space))
        subgroupTimes[subgroup][space] = time;
    share(ArrayRef(members), flags & unshared, {});
    return;
  }
  Clock own;
  for (const uint32_t item : members)
    own |= {keyOf(group, firstItemSlot + item), time};
  share(ArrayRef(members), flags, own);
}

void Ordering::arriveAtNamed(unsigned number, uint32_t item) {
  for (const Space space : bothSpaces)
    named[number][space] |= pastOf(item, space);
  ++time;
}

void Ordering::leaveNamed(unsigned number, uint32_t item) {
  for (const Space space : bothSpaces)
    viewOf(item, space).known |= named[number][space];
}

void Ordering::arriveAtGrid() {
  std::vector<uint64_t> &times = launch->gridTimes;
  times.resize(std::max(times.size(), gridPassages + 1));
  times[gridPassages] = std::max(times[gridPassages], time);
}

void Ordering::passGrid() {
  time = std::max(time, launch->gridTimes[gridPassages++]);
  gridTime = launch->gridTimes[gridPassages - 1] + 1;
  passBarrier(1 << Local | 1 << Global);
}

void Ordering::fence(uint32_t item, unsigned flags, bool hasGroupScope) {
  for (const Space space : bothSpaces) {
    if (!isFlagged(flags, space))
      continue;
    View &view = viewOf(item, space);
    view.known |= std::exchange(view.pending[Near], {});
    if (!hasGroupScope)
      view.known |= std::exchange(view.pending[Far], {});
    view.released[Near] = pastOf(item, space);
    if (!hasGroupScope)
      view.released[Far] = view.released[Near];
  }
  ++time;
}

void Ordering::handOff(uint32_t item, const probe::Site &site, uint64_t address, bool hasWritten) {
  if (site.reads) {
    const auto take = [&](const Clock &clock, Space space, Reach reach) {
      if (clock)
        (site.acquires ? viewOf(item, space).known : viewOf(item, space).pending[reach]) |= clock;
    };
    if (const auto found = published.find(address); found != published.end())
      for (const Space space : bothSpaces)
        take(found->second[space], space, Near);
    if (!site.hasGroupScope)
      take(launch->published.lookup(address), Global, Far);
  }
  if (!hasWritten)
    return;
  if (!site.reads) {
    published.erase(address);
    launch->published.erase(address);
  }
  if (!site.releases && views.empty())
    return;
  bool hasReleased = false;
  for (const Space space : bothSpaces) {
    const Clock past = site.releases ? pastOf(item, space) : Clock();
    const auto publish = [&](Reach reach, const auto &place) {
      const Clock &released = site.releases ? past : views[item][space].released[reach];
      if (!released)
        return;
      hasReleased = true;
      // The fence came before the write itself, which whoever reads it has seen all the same.
      (place() |= released) |= {keyOf(group, item, site.first), time + 1};
    };
    publish(Near, [&]() -> Clock & { return published[address][space]; });
    if (space == Global && !site.hasGroupScope)
      publish(Far, [&]() -> Clock & { return launch->published[address]; });
  }
  time += hasReleased;
}

} // namespace lanewise::monitor
