// The shadow memory in which races are found: for each word, earlier accesses that a new one may
// race with (FastTrack: Flanagan and Freund, PLDI 2009).
//
// A *cell* records one access. A page of memory has a *plane* of cells for each role that accesses
// have had there. A role gets a second plane only if two work-items access a word concurrently in
// it, as readers do.
//
// A cell stands for 16 bytes until an access needs finer ones. While all accesses to a page are by
// adjacent lanes to adjacent elements of one size, the page is *packed*: a cell names the work-item
// of its first element, and so implies those of the others.
#pragma once

#include "monitor/Ordering.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace lanewise::monitor {

/// From the highest bit: whether it is instead the index of a list of cells, the work-group, the
/// time, the site and the work-item. Zero is no access.
using Cell = uint64_t;
constexpr Cell listTag = Cell(1) << 63;

/// The time gets the bits that a launch's sizes leave.
struct CellLayout {
  CellLayout(uint64_t groups, uint64_t items, uint64_t sites);

  Cell cellOf(const Epoch &epoch, uint32_t site) const {
    return epoch.group << groupShift | epoch.time << timeShift | Cell(site) << siteShift |
           epoch.item;
  }
  Epoch epochOf(Cell cell) const {
    return {cell >> groupShift, uint32_t(cell & itemMask()), cell >> timeShift & (timeLimit - 1)};
  }
  uint32_t siteOf(Cell cell) const { return (cell & ((Cell(1) << timeShift) - 1)) >> siteShift; }
  Cell itemMask() const { return (Cell(1) << siteShift) - 1; }
  /// The bits that say who made the access.
  Cell ownerMask() const { return ~Cell(0) << groupShift | itemMask(); }

  unsigned siteShift, timeShift, groupShift;
  /// Zero if no bit is left.
  uint64_t timeLimit;
};

/// Accesses of one role conflict with the same others. A *near* atomic has the scope of its group.
enum Role : uint8_t { Read, Write, AtomicRead, AtomicWrite, NearRead, NearWrite, roles };

constexpr uint64_t pageBytes = 4096;
/// A *shift* is the logarithm of the bytes that a cell stands for.
constexpr unsigned coarsestShift = 4;
/// A vector of cells may be read and written back, unchanged, past the end of a plane.
constexpr unsigned cellsInVector = 8;

/// Hands out planes of zeros, and keeps those that come back for later launches. Thread-safe.
class PlaneStock {
public:
  Cell *take(unsigned shift);
  void give(Cell *plane, unsigned shift);
  /// The most that were out at once.
  uint64_t peakBytes() const { return peak; }

private:
  std::atomic<uint64_t> bytes = 0, peak = 0;
};

struct Page {
  bool isPacked() const { return elementShift < shift; }
  /// Unpacks the page, and lets it have cells for at most `1 << finer` bytes.
  void refine(unsigned finer, PlaneStock &stock);
  Cell *need(Role role, unsigned which, PlaneStock &stock);
  void release(PlaneStock &stock);

  void lock();
  void unlock() { isLocked.store(false, std::memory_order_release); }

  std::atomic<bool> isLocked = false;
  /// The second is the smaller only in a packed page.
  uint8_t shift = coarsestShift, elementShift = coarsestShift;
  /// A bit for each role that has a plane.
  uint8_t present = 0;
  /// In global memory, the cells of the first plane of `Read` that are not zero.
  uint16_t reads = 0;
  std::array<std::array<Cell *, 2>, roles> planes = {};
  /// A cell of a second plane may stand for one of these.
  std::unique_ptr<std::vector<std::vector<Cell>>> lists;
};

/// The pages of global memory that a launch has touched, by address. Thread-safe.
class GlobalShadow {
public:
  static constexpr uint64_t chunkPages = 64;
  using Chunk = std::array<Page, chunkPages>;

  explicit GlobalShadow(PlaneStock &stock) : stock(stock) {}
  ~GlobalShadow();

  /// The chunk with that number, which is an address divided by a chunk's bytes.
  Chunk &chunkAt(uint64_t number);
  uint64_t tableBytes() const { return chunks.size() * sizeof(Chunk); }

private:
  PlaneStock &stock;
  std::mutex mutex;
  llvm::DenseMap<uint64_t, std::unique_ptr<Chunk>> chunks;
};

} // namespace lanewise::monitor
