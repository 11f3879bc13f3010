// Finds the races of one work-group's accesses.
//
// For each role, a word keeps the accesses that no later one of that role has superseded. Where
// only barriers order accesses, two of those are enough, if they are as far apart as any: in
// different work-groups, else in different subgroups. Any new access is then concurrent with one of
// the two if it is with any. Other kernels keep a list.
#pragma once

#include "monitor/Shadow.h"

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

/// The accesses of adjacent lanes of a subgroup to adjacent elements.
struct AccessRun {
  Space space;
  uint32_t site;
  /// The linear local id of the first, and their number.
  uint32_t item, count;
  /// The first one's address or, in local memory, its position among the group's local variables.
  uint64_t position;
  /// For a plain store: where it goes, and the first one's value among those of the lanes.
  std::byte *memory = nullptr;
  const uint64_t *low = nullptr, *high = nullptr;
  bool lowVaries = false, highVaries = false;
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
  void check(const AccessRun &run, Reporter report);

private:
  struct Piece;

  Page &pageAt(Space space, uint64_t position);
  void checkInVectors(const Piece &piece);
  void checkCell(const Piece &piece, unsigned index);
  bool isOrdered(Cell cell, uint32_t item, Space space) const;
  void record(const Piece &piece, unsigned index, Cell own);
  void addToList(Page &page, Cell &second, Cell own, Space space);

  LaunchShadow &launch;
  const Ordering &ordering;
  /// What stands for this work-group in a cell. Local memory is not cleared between groups, so
  /// there it is a serial number, and the cells of lower ones count as ordered.
  std::array<uint64_t, spaces> owners = {};
  std::unique_ptr<Page[]> localPages;
  uint64_t localPageCount = 0;
  std::array<std::pair<uint64_t, GlobalShadow::Chunk *>, 64> recentChunks = {};
};

} // namespace lanewise::monitor
