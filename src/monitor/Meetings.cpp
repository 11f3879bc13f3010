#include "monitor/Meetings.h"

using namespace llvm;

namespace lanewise::monitor {

void Meetings::start(uint32_t count) {
  subgroups.assign(divideCeil(count, plan.subgroupSize), {});
  if (plan.isCuda)
    items.assign(plan.bypasses.empty() ? items.size() : count, {});
  calls.clear();
  barrier = none;
  isForGrid = false;
}

void Meetings::call(uint32_t site, uint32_t subgroup, uint64_t lanes, uint64_t mask) {
  const auto known = find_if(
      calls, [&](const Call &each) { return each.subgroup == subgroup && each.mask == mask; });
  if (known == calls.end()) {
    if (const uint64_t absent = mask & ordering.lanesOf(subgroup) & ~lanes; absent != 0)
      calls.push_back(
          {site, subgroup, subgroup * plan.subgroupSize + countr_zero(lanes), mask, absent});
  } else if (known->absent &= ~lanes; known->absent == 0) {
    calls.erase(known);
  }
  checkCalls(subgroup);
}

void Meetings::checkCalls(uint32_t subgroup) {
  erase_if(calls, [&](const Call &each) {
    const uint64_t stuck = each.absent & subgroups[each.subgroup].atBarrier;
    if (each.subgroup != subgroup || stuck == 0 || barrier == none)
      return false;
    report({Violation::AbsentFromCall, each.site, barrier}, each.item,
           subgroup * plan.subgroupSize + countr_zero(stuck));
    return true;
  });
}

void Meetings::noteStore(uint32_t site, uint32_t subgroup, uint64_t lanes) {
  if (!plan.bypasses.empty())
    for (const unsigned lane : LanesOf{lanes})
      items[subgroup * plan.subgroupSize + lane].lastStore = site;
}

void Meetings::arrive(uint32_t site, uint32_t subgroup, uint64_t lanes, unsigned flags) {
  Subgroup &own = subgroups[subgroup];
  const uint32_t first = subgroup * plan.subgroupSize;
  const bool isAligned = !plan.sites[site].isUnaligned;
  if (const uint64_t late = own.missed & lanes; late != 0 && isAligned) {
    const uint32_t item = first + countr_zero(late);
    report({Violation::OtherBarrier, items[item].missedBarrier, site}, items[item].witness, item);
  }
  own.missed &= ~lanes;
  if (barrier == none) {
    barrier = site;
    firstItem = first + countr_zero(lanes);
    barrierFlags = flags;
  } else if (site != barrier && isAligned && !plan.sites[barrier].isUnaligned) {
    report({Violation::OtherBarrier, barrier, site}, firstItem, first + countr_zero(lanes));
  }
  own.atBarrier |= lanes;
  checkCalls(subgroup);
}

void Meetings::arriveAtGrid(uint32_t subgroup, uint64_t lanes) {
  isForGrid = true;
  subgroups[subgroup].atBarrier |= lanes;
  ordering.arriveAtGrid();
}

void Meetings::leave(uint32_t subgroup, uint64_t lanes) {
  if ((subgroups[subgroup].atBarrier & lanes) != 0)
    open();
}

void Meetings::open() {
  const bool needsAll = barrier != none && !plan.sites[barrier].isUnaligned;
  for (auto [number, subgroup] : enumerate(subgroups)) {
    const uint64_t absent = ordering.lanesOf(number) & ~std::exchange(subgroup.atBarrier, 0);
    const uint32_t first = number * plan.subgroupSize;
    if (!needsAll || (absent & ~subgroup.missed) == 0)
      continue;
    if (!plan.isCuda) {
      report({Violation::SkippedBarrier, barrier}, firstItem, first + countr_zero(absent));
      continue;
    }
    // In CUDA they may have exited, which only what they do later can refute.
    items.resize(subgroups.size() * plan.subgroupSize);
    for (const unsigned lane : LanesOf{absent & ~subgroup.missed}) {
      items[first + lane].missedBarrier = barrier;
      items[first + lane].witness = firstItem;
    }
    subgroup.missed |= absent;
  }
  if (std::exchange(isForGrid, false))
    ordering.passGrid();
  else
    ordering.passBarrier(barrierFlags);
  barrier = none;
}

void Meetings::leaveInSubgroup(uint32_t subgroup, uint64_t lanes, uint64_t members,
                               unsigned flags) {
  uint64_t &waiting = subgroups[subgroup].atOwn;
  if ((waiting & lanes) == 0)
    return;
  waiting &= ~(members | lanes);
  ordering.passSubgroupBarrier(subgroup, members, flags);
}

void Meetings::finish() {
  for (const auto [number, subgroup] : enumerate(subgroups))
    for (const unsigned lane : LanesOf{subgroup.missed}) {
      const uint32_t id = number * plan.subgroupSize + lane;
      const Item &item = items[id];
      const probe::Site &site = plan.sites[item.missedBarrier];
      if (is_contained(ArrayRef(plan.bypasses).slice(site.first, site.end - site.first),
                       item.lastStore))
        report({Violation::SkippedBarrier, item.missedBarrier, item.lastStore}, item.witness, id);
    }
}

} // namespace lanewise::monitor
