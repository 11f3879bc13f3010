// Follows which work-items of a group are at a barrier, and finds those that a barrier misses.
//
// A barrier has *opened* when the first work-item leaves it. That does not depend on how the CPU
// schedules lanes and subgroups around it.
#pragma once

#include "monitor/Journal.h"
#include "monitor/Ordering.h"

namespace lanewise::monitor {

class Meetings {
public:
  /// Is told of a finding, with the work-item at the barrier and the other one.
  using Reporter = std::function<void(const RecordKey &, uint32_t item, uint32_t other)>;

  Meetings(const probe::Plan &plan, Ordering &ordering, Reporter report)
      : plan(plan), ordering(ordering), report(std::move(report)) {}

  void start(uint32_t items);
  void finish();

  void arrive(uint32_t site, uint32_t subgroup, uint64_t lanes, unsigned flags);
  void arriveAtGrid(uint32_t subgroup, uint64_t lanes);
  void leave(uint32_t subgroup, uint64_t lanes);
  void arriveInSubgroup(uint32_t subgroup, uint64_t lanes) { subgroups[subgroup].atOwn |= lanes; }
  /// `members` are all lanes that the barrier is for.
  void leaveInSubgroup(uint32_t subgroup, uint64_t lanes, uint64_t members, unsigned flags);
  /// The lanes come to a warp operation with that mask.
  void call(uint32_t site, uint32_t subgroup, uint64_t lanes, uint64_t mask);
  void noteStore(uint32_t site, uint32_t subgroup, uint64_t lanes);

  /// The barrier that some work-item waits at, or `none`, and that work-item.
  std::pair<uint32_t, uint32_t> pending() const { return {barrier, firstItem}; }

private:
  struct Subgroup {
    /// The lanes at the group's barrier, at the subgroup's own, and those that a barrier has
    /// missed.
    uint64_t atBarrier = 0, atOwn = 0, missed = 0;
  };
  /// What is needed to tell whether a CUDA thread has exited or gone round a barrier.
  struct Item {
    uint32_t lastStore = none;
    /// The first barrier that it missed, and a work-item that was there.
    uint32_t missedBarrier = none, witness = 0;
  };

  /// A warp operation that some lanes of its mask have not come to. They may yet, or have exited.
  struct Call {
    uint32_t site, subgroup, item;
    uint64_t mask, absent;
  };

  void open();
  void checkCalls(uint32_t subgroup);

  const probe::Plan &plan;
  Ordering &ordering;
  const Reporter report;
  std::vector<Subgroup> subgroups;
  std::vector<Item> items;
  std::vector<Call> calls;
  uint32_t barrier = none, firstItem = 0;
  unsigned barrierFlags = 0;
  bool isForGrid = false;
};

} // namespace lanewise::monitor
