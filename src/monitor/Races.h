// Finds the races of one work-group's accesses.
//
// For each role, a word keeps the accesses that no later one of that role has superseded. Where
// only barriers order accesses, two of those are enough, if they are as far apart as any: in
// different work-groups, else in different subgroups. Any new access is then concurrent with one of
// the two if it is with any. Other kernels keep a list.
#pragma once

#include "monitor/Observer.h"
#include "monitor/Shadow.h"
#include "monitor/Vectors.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace lanewise::monitor {

/// What the work-groups of a launch share.
struct LaunchShadow {
  LaunchShadow(const probe::Plan &plan, uint64_t groups, uint64_t items)
      : plan(plan), layout(groups, items, plan.sites.size()) {}

  const probe::Plan &plan;
  const CellLayout layout;
  PlaneStock stock;
  GlobalShadow global{stock};
  /// The cells in all lists.
  std::atomic<uint64_t> listedCells = 0;
};

/// What the lanes of a subgroup do at one site, in one object.
struct Access {
  Space space;
  uint32_t site;
  /// The linear local id of lane 0.
  uint32_t firstItem;
  /// A lane's offset is added to both. In global memory a position is an address, and in local
  /// memory it counts from the group's first variable.
  uint64_t position, address;
  const Operands &operands;
};

struct Race {
  uint32_t item;
  Epoch other;
  uint32_t otherSite;
  bool hasSameValue;
};

class RaceFinder {
public:
  using Reporter = llvm::function_ref<void(const Race &)>;

  RaceFinder(LaunchShadow &launch, const Ordering &ordering) : launch(launch), ordering(ordering) {}
  ~RaceFinder();

  void start(uint64_t group, uint64_t localBytes);
  /// A plain store is also carried out here, so that memory has the value of the write in its cell
  /// even if another thread looks before the kernel has stored it.
  void check(const Access &access, uint64_t lanes, const Steps &steps, Reporter report);

private:
  class Pass;

  Page &pageAt(Space space, uint64_t page);
  bool isOrdered(Cell cell, uint32_t item, Space space) const;
  void record(Page &page, Space space, Role role, unsigned index, Cell own);
  void addToList(Page &page, Cell &second, Cell own, Space space);

  LaunchShadow &launch;
  const Ordering &ordering;
  /// What stands for this work-group in a cell. Local memory is not cleared between groups, so
  /// there it is a serial number, and the cells of lower ones count as ordered.
  std::array<uint64_t, spaces> owners = {};
  std::unique_ptr<Page[]> localPages;
  uint64_t localPageCount = 0;
  std::array<std::pair<uint64_t, GlobalShadow::Chunk *>, 64> recentChunks = {};
  /// For each shift, null or a plane of zeros that is likely to be in the cache.
  std::array<Cell *, coarsestShift + 1> cleanPlanes = {};
};

} // namespace lanewise::monitor
