// The happens-before relation of one launch, as a full vector clock for each work-item and each
// address space. docs/sanitize.md states the rules that this follows.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace lanewise::interp {

/// A work-item, by the linear id of its work-group and its own linear local id.
struct WorkItem {
  uint64_t group;
  unsigned item;

  auto operator<=>(const WorkItem &) const = default;
};

/// Each work-item numbers its accesses from 1. A clock stands for a set of accesses: for each
/// work-item, those up to some number, and some single ones.
class VectorClock {
public:
  uint32_t at(WorkItem who) const;
  void set(WorkItem who, uint32_t time);
  void join(const VectorClock &other);
  void add(WorkItem who, uint32_t time) { singles.emplace(who, time); }
  bool has(WorkItem who, uint32_t time) const {
    return time <= at(who) || singles.contains({who, time});
  }
  bool isEmpty() const { return groups.empty(); }

private:
  std::map<uint64_t, std::vector<uint32_t>> groups;
  std::set<std::pair<WorkItem, uint32_t>> singles;
};

/// A set of address spaces is given as the flags of a barrier (ir/WorkGroup.h).
class HappensBefore {
public:
  /// Where an atomic is. Each work-group has its own local memory, and global memory is `shared`.
  struct Cell {
    static constexpr uint64_t shared = ~uint64_t(0);
    uint64_t group, address;

    auto operator<=>(const Cell &) const = default;
  };

  void startGroup(uint64_t group, unsigned size);
  /// Its work-items count as having arrived at each later grid barrier.
  void finishGroup(uint64_t group);

  /// Returns the number of the work-item's next access.
  uint32_t tick(WorkItem who);
  /// The accesses to local or else global memory that happen before the work-item's next one.
  const VectorClock &known(WorkItem who, bool isLocal) { return viewsOf(who)[!isLocal].known; }

  /// An operation `isWide` unless its scope is the work-group.
  void fence(WorkItem who, unsigned spaces, bool isWide);
  void readAtomically(WorkItem who, Cell cell, bool acquires, bool isWide);
  /// A store `replaces` what the cell holds, and a read-modify-write adds to it.
  void writeAtomically(WorkItem who, Cell cell, bool releases, bool isWide, bool replaces);

  /// Some work-items of one work-group that meet at a barrier. Those that have exited are only
  /// among `arriving`, since they must pass nothing on from one barrier to another.
  struct Meeting {
    std::vector<unsigned> arriving, leaving;
    unsigned spaces;
  };
  /// The meetings take place at once, so none of them sees the effect of another.
  void meet(uint64_t group, llvm::ArrayRef<Meeting> meetings);
  void arriveAtNamedBarrier(WorkItem who, unsigned number, bool waits);
  void openNamedBarrier(uint64_t group, unsigned number);
  void arriveAtGridBarrier(uint64_t group, unsigned spaces);
  void openGridBarrier();

private:
  /// What a work-item has for one address space.
  struct View {
    /// What happens before it, which includes its own accesses.
    VectorClock known;
    /// What its relaxed atomic writes publish to its own work-group, and to the others.
    VectorClock released, releasedWidely;
    /// What its relaxed atomic reads have found. Only a wide fence acquires the second.
    VectorClock pending, pendingWidely;
  };
  /// For local memory, and for global memory.
  using Views = std::array<View, 2>;
  /// What a cell holds for one address space.
  struct Message {
    std::map<uint64_t, VectorClock> forOwnGroup;
    VectorClock forAll;
  };
  struct NamedBarrier {
    Views arrived;
    std::vector<unsigned> waiting;
  };
  struct Group {
    std::vector<Views> items;
    std::map<unsigned, NamedBarrier> namedBarriers = {};
    /// The flags of the grid barrier at which it waits.
    unsigned gridSpaces = 0;
  };

  static void join(Views &into, const Views &from, unsigned spaces);
  Views &viewsOf(WorkItem who) { return groups.at(who.group).items[who.item]; }

  std::map<uint64_t, Group> groups;
  std::map<Cell, std::array<Message, 2>> cells;
  Views atGridBarrier;
};

} // namespace lanewise::interp
