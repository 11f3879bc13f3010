// The sanitizer's side of each kind of probe.
#include "monitor/Accesses.h"
#include "monitor/Meetings.h"

using namespace llvm;
using namespace lanewise::probe;

namespace lanewise::monitor {
namespace {

/// Frees what kernels have given back to the heap, if `start` is null, and else keeps that for the
/// next such call. Within a launch an address is never reused, since its shadow would be stale.
void freeLater(void *start) {
  static auto &[mutex, kept] = *new std::pair<ForkSafeMutex, std::vector<void *>>;
  const std::scoped_lock lock(mutex);
  if (start)
    kept.push_back(start);
  else
    for_each(std::exchange(kept, {}), std::free);
}

class Sanitizer final : public LaunchObserver {
public:
  explicit Sanitizer(const LaunchDescription &launch)
      : launch(launch), objects(launch.plan, launch.signature, launch.arguments),
        shadow(launch.plan, volume(launch.groups()), volume(*launch.range.local)) {}

  std::unique_ptr<GroupObserver> makeGroupObserver() override;

  void finish(const std::optional<Fault> &fault) override {
    freeLater(nullptr);
    if (fault && !hasTrapped)
      ++launch.journal.counter(launch.journal.counterFor({Violation::Crash}, [&](Record &record) {
        record.address = reinterpret_cast<uintptr_t>(fault->address);
      }));
    const uint64_t bytes =
        shadow.stock.peakBytes() + shadow.global.tableBytes() + shadow.listedCells * sizeof(Cell);
    std::atomic<uint64_t> &most = launch.journal.counter(ShadowBytes);
    for (uint64_t known = most; known < bytes;)
      most.compare_exchange_weak(known, bytes);
  }

  const LaunchDescription &launch;
  const LaunchObjects objects;
  LaunchShadow shadow;
  LaunchOrdering ordering;
  std::atomic<bool> hasTrapped = false, hasDeadlock = false;
};

class GroupSanitizer final : public GroupObserver {
public:
  explicit GroupSanitizer(Sanitizer &shared)
      : shared(shared), plan(shared.launch.plan), findings(shared.launch),
        accesses(shared.objects, shared.shadow, ordering, findings),
        meetings(plan, ordering, [this](const RecordKey &key, uint32_t item, uint32_t other) {
          findings.add(key, item, [&](Record &record) { record.other = findings.workItem(other); });
        }) {
    parameters = shared.objects.parameters.data();
    call = [](Channel *channel, uint32_t site, uint32_t subgroup, uint64_t lanes, uint32_t wide) {
      return static_cast<GroupSanitizer *>(channel)->answer(site, subgroup, lanes,
                                                            {*channel, wide});
    };
  }

  void start(const Size3 &id, const Size3 &size) override {
    const uint64_t group = findings.start(id);
    ordering.start(plan.handsOff ? &shared.ordering : nullptr, group, volume(size),
                   plan.subgroupSize);
    accesses.start(group, volume(size));
    meetings.start(volume(size));
    incomplete = {};
    whollySet = refusals = 0;
  }

  void finish() override {
    meetings.finish();
    ordering.finish();
  }

  void flush(bool isStuck) override {
    const auto [barrier, waiting] = meetings.pending();
    if (isStuck && incomplete.site != none && !shared.hasDeadlock.exchange(true))
      findings.add({Violation::Deadlock, incomplete.site}, incomplete.item,
                   [&](Record &record) { record.mask = incomplete.mask; });
    else if (isStuck && barrier != none && !shared.hasDeadlock.exchange(true))
      findings.add({Violation::Deadlock, barrier}, waiting);
    findings.flush();
  }

private:
  Reply answer(uint32_t number, uint32_t subgroup, uint64_t lanes, const Operands &operands) {
    const Site &site = plan.sites[number];
    const unsigned first = countr_zero(lanes);
    switch (site.kind) {
    case Kind::Access:
      if (site.writes)
        meetings.noteStore(number, subgroup, lanes);
      return endIfEndless(accesses.check(number, subgroup, lanes, operands, *this));
    case Kind::Find:
      for (const unsigned lane : LanesOf{operands.varies(0) ? lanes : lanes & -lanes})
        results[lane] = reinterpret_cast<uintptr_t>(&accesses.objects.find(operands(0, lane)));
      if (!operands.varies(0))
        std::fill_n(results.begin(), plan.subgroupSize, uint64_t(results[first]));
      return {0, lanes};
    case Kind::Place:
      accesses.objects.place(operands(0, first), operands(1, first));
      return {};
    case Kind::Arrival:
      meetings.arrive(number, subgroup, lanes, operands(0, first));
      return {};
    case Kind::GridArrival:
      meetings.arriveAtGrid(subgroup, lanes);
      return {};
    case Kind::Departure:
    case Kind::GridDeparture:
      meetings.leave(subgroup, lanes);
      return {};
    case Kind::SubgroupArrival:
      meetings.arriveInSubgroup(subgroup, lanes);
      return {};
    case Kind::SubgroupDeparture:
      while (lanes != 0) {
        const uint64_t mask = operands(0, countr_zero(lanes)), alike = operands.takeAlike(0, lanes);
        meetings.leaveInSubgroup(subgroup, alike, mask != 0 ? mask : alike, operands(1, first));
      }
      return {};
    case Kind::WarpOperation:
      checkMasks(number, subgroup, lanes, operands);
      return {};
    default:
      for (const unsigned lane : LanesOf{lanes})
        answerLane(number, subgroup * plan.subgroupSize + lane, operands(0, lane),
                   operands(1, lane));
      return {};
    }
  }

  /// A loop may wait for a flag that lies out of bounds, and so always reads as zero.
  Reply endIfEndless(Reply reply) {
    constexpr uint64_t mostRefusals = 1 << 21;
    if (reply.refused != 0 && ++refusals == mostRefusals) {
      shared.hasTrapped = true;
      findings.add({Violation::Endless}, 0);
      // The launch has a `FaultCatcher`.
      __builtin_trap();
    }
    return reply;
  }

  void answerLane(uint32_t number, uint32_t item, uint64_t first, uint64_t second) {
    const Site &site = plan.sites[number];
    switch (site.kind) {
    case Kind::UnsetBranch:
    case Kind::UnsetAddress:
      return accesses.reportUnsetUse(number, item);
    case Kind::NamedArrival:
      incomplete = {number, item, 0};
      return ordering.arriveAtNamed(first, item);
    case Kind::NamedDeparture:
      return ordering.leaveNamed(first, item);
    case Kind::Fence:
      return ordering.fence(item, first, site.hasGroupScope);
    case Kind::HandOff:
      return ordering.handOff(item, site, first, second != 0);
    case Kind::Trap:
      shared.hasTrapped = true;
      return findings.add({Violation::Trap, number}, item);
    case Kind::Allocation:
      if (first != 0 && second != 0)
        allocations::add({{reinterpret_cast<std::byte *>(first), second},
                          Allocation::Heap,
                          "malloc on the device"},
                         /*keepsHistory=*/true);
      return;
    default:
      return release(number, item, first);
    }
  }

  void release(uint32_t site, uint32_t item, uint64_t address) {
    auto *start = reinterpret_cast<std::byte *>(address);
    const Object &object = accesses.objects.find(address);
    // The result of `malloc(0)` is no allocation.
    if (address == 0 || object.kind == Object::Host)
      return;
    if (object.allocation && object.allocation->kind == Allocation::Heap &&
        object.begin == address && !object.isFreed())
      allocations::retire(start, [start] { freeLater(start); });
    else
      findings.add({Violation::BadFree, site}, item,
                   [&](Record &record) { object.describe(record, address - object.begin); });
  }

  void checkMasks(uint32_t number, uint32_t subgroup, uint64_t active, const Operands &operands) {
    const uint32_t firstItem = subgroup * plan.subgroupSize;
    for (uint64_t rest = active; rest != 0;) {
      const uint32_t mask = operands(0, countr_zero(rest));
      const uint64_t lanes = operands.takeAlike(0, rest);
      for (const unsigned lane : LanesOf{lanes & ~mask})
        findings.add({Violation::CallerNotInMask, number}, firstItem + lane, [&](Record &record) {
          record.mask = mask;
          record.lane = lane;
        });
      meetings.call(number, subgroup, lanes, mask);
      if ((mask & ordering.lanesOf(subgroup) & ~active) != 0)
        incomplete = {number, firstItem + countr_zero(lanes), mask};
      // A shuffle from outside is wrong only if its result is used.
      if (plan.sites[number].reads && (mask & active) != UINT32_MAX)
        for (const unsigned lane : LanesOf{lanes})
          if (const uint32_t source = operands(1, lane) % warpSize;
              ((mask & active) >> source & 1) == 0)
            accesses.noteUnset(firstItem + lane, {.site = number, .mask = mask, .lane = source});
    }
  }

  Sanitizer &shared;
  const Plan &plan;
  Findings findings;
  Ordering ordering;
  AccessChecker accesses;
  Meetings meetings;
  uint64_t refusals = 0;
  /// The latest operation that waited for threads that were elsewhere, in case they never come.
  struct Wait {
    uint32_t site = none, item = 0, mask = 0;
  } incomplete;
};

std::unique_ptr<GroupObserver> Sanitizer::makeGroupObserver() {
  return std::make_unique<GroupSanitizer>(*this);
}

} // namespace

std::unique_ptr<LaunchObserver> sanitize(const LaunchDescription &launch) {
  return std::make_unique<Sanitizer>(launch);
}

} // namespace lanewise::monitor
