// Happens-before, as docs/sanitize.md defines it.
//
// One thread runs a whole work-group, so the group has one *time*, which each of its barriers and
// releases advances. A barrier for the group, a subgroup or the grid then orders all that has an
// earlier time, and is a single number. Only hand-offs and partial subgroups need vector clocks.
#pragma once

#include "abi/Probes.h"
#include "monitor/Clock.h"

#include <llvm/ADT/DenseMap.h>

namespace lanewise::monitor {

/// An index, and the position of that memory's bit in a barrier's flags.
enum Space : uint8_t { Local, Global, spaces };

/// When a work-item did something. `item` is its linear local id.
struct Epoch {
  uint64_t group;
  uint32_t item;
  uint64_t time;
};

/// The set bits of a mask, from the lowest.
struct LanesOf {
  uint64_t mask;

  LanesOf begin() const { return *this; }
  LanesOf end() const { return {0}; }
  unsigned operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const LanesOf &) const = default;
};

/// What the work-groups of a launch share. A kernel that needs it runs on one thread.
struct LaunchOrdering {
  /// What has been released to the whole launch at each address of global memory.
  llvm::DenseMap<uint64_t, Clock> published;
  /// For each passage of a grid barrier, the latest time at which a work-group has come to it.
  std::vector<uint64_t> gridTimes;
};

/// For one work-group.
class Ordering {
public:
  void start(LaunchOrdering *launch, uint64_t group, uint32_t items, unsigned subgroupSize);
  void finish();

  uint64_t now() const { return time; }
  /// All accesses before this time happen before what the group, or that subgroup, does from now
  /// on.
  uint64_t groupTime(Space space) const { return barrierTimes[space]; }
  uint64_t subgroupTime(Space space, uint32_t subgroup) const {
    return subgroupTimes[subgroup][space];
  }
  /// The time of the latest barrier, whatever its flags.
  uint64_t lastBarrier() const { return anyBarrierTime; }
  /// `site` is that of the earlier access.
  bool happensBefore(const Epoch &earlier, uint32_t site, uint32_t item, Space space) const;

  /// The lanes that exist in a subgroup.
  uint64_t lanesOf(uint32_t subgroup) const;

  void passBarrier(unsigned flags);
  void passSubgroupBarrier(uint32_t subgroup, uint64_t lanes, unsigned flags);
  void arriveAtNamed(unsigned number, uint32_t item);
  void leaveNamed(unsigned number, uint32_t item);
  void arriveAtGrid();
  void passGrid();

  void fence(uint32_t item, unsigned flags, bool hasGroupScope);
  void handOff(uint32_t item, const probe::Site &site, uint64_t address, bool hasWritten);

private:
  /// How far a release reaches.
  enum Reach : uint8_t { Near, Far, reaches };
  /// What one work-item knows of one space.
  struct View {
    Clock known;
    /// What its last fence has released, and what its next one will acquire.
    std::array<Clock, reaches> released, pending;

    View &operator|=(const View &other);
  };

  View &viewOf(uint32_t item, Space space);
  /// All that happens before the work-item's next access, and its own accesses so far.
  Clock pastOf(uint32_t item, Space space);
  void share(auto items, unsigned flags, const Clock &more);

  LaunchOrdering *launch = nullptr;
  uint64_t group = 0;
  uint32_t items = 0;
  unsigned subgroupSize = 0;

  uint64_t time = 0, anyBarrierTime = 0, gridTime = 0;
  size_t gridPassages = 0;
  std::array<uint64_t, spaces> barrierTimes = {};
  std::vector<std::array<uint64_t, spaces>> subgroupTimes;
  /// Empty until a work-item knows more than barriers say.
  std::vector<std::array<View, spaces>> views;
  /// The spaces whose views may differ between work-items, as flags.
  unsigned unshared = 0;
  /// What has been released to this group at each address, and at each named barrier.
  llvm::DenseMap<uint64_t, std::array<Clock, spaces>> published, named;
};

} // namespace lanewise::monitor
