#include "monitor/Shadow.h"

#include "runtime/Fork.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/MemAlloc.h>

#include <sys/mman.h>
#include <thread>

using namespace llvm;

namespace lanewise::monitor {
namespace {

size_t cellsFor(unsigned shift) { return (pageBytes >> shift) + cellsInVector; }

/// The process's planes that no launch has. Memory that has been used costs no page faults.
class Reserve {
public:
  Cell *take(unsigned shift) {
    const std::scoped_lock lock(mutex);
    if (!spare[shift].empty())
      return spare[shift].pop_back_val();
    if (rest.size() < cellsFor(shift)) {
      rest = {static_cast<Cell *>(allocate_buffer(slabBytes, slabBytes)), slabBytes / sizeof(Cell)};
      madvise(rest.data(), slabBytes, MADV_HUGEPAGE);
    }
    Cell *plane = rest.data();
    rest = rest.drop_front(cellsFor(shift));
    return plane;
  }

  void give(Cell *plane, unsigned shift) {
    const std::scoped_lock lock(mutex);
    spare[shift].push_back(plane);
  }

private:
  static constexpr size_t slabBytes = 2 << 20;

  ForkSafeMutex mutex;
  std::array<SmallVector<Cell *, 0>, coarsestShift + 1> spare;
  MutableArrayRef<Cell> rest;
};

Reserve &reserve() {
  static Reserve &instance = *new Reserve;
  return instance;
}

} // namespace

CellLayout::CellLayout(uint64_t groups, uint64_t items, uint64_t sites)
    : siteShift(bit_width(std::max<uint64_t>(items, limits::subgroupSize) - 1)),
      timeShift(siteShift + bit_width(sites)), groupShift(63 - bit_width(groups)),
      timeLimit(groupShift > timeShift ? uint64_t(1) << (groupShift - timeShift) : 0) {}

Cell *PlaneStock::take(unsigned shift) {
  const uint64_t total = bytes += cellsFor(shift) * sizeof(Cell);
  for (uint64_t known = peak; known < total;)
    peak.compare_exchange_weak(known, total);
  Cell *plane = reserve().take(shift);
  std::fill_n(plane, cellsFor(shift), 0);
  return plane;
}

void PlaneStock::give(Cell *plane, unsigned shift) {
  bytes -= cellsFor(shift) * sizeof(Cell);
  reserve().give(plane, shift);
}

void Page::lock() {
  // Its holder is about to finish, unless it has lost its core.
  constexpr unsigned patience = 1000;
  while (isLocked.exchange(true, std::memory_order_acquire))
    for (unsigned tries = 0; isLocked.load(std::memory_order_relaxed); ++tries)
      if (tries > patience)
        std::this_thread::yield();
}

Cell *Page::need(Role role, unsigned which, PlaneStock &stock) {
  Cell *&plane = planes[role][which];
  if (!plane)
    plane = stock.take(shift);
  present |= 1 << role;
  return plane;
}

void Page::refine(unsigned finer, PlaneStock &stock) {
  finer = std::min<unsigned>(finer, elementShift);
  const unsigned step = shift - finer;
  for (auto &pair : planes)
    for (Cell *&plane : pair) {
      if (!plane)
        continue;
      Cell *fine = stock.take(finer);
      for (const uint64_t index : seq(pageBytes >> finer)) {
        fine[index] = plane[index >> step];
        if (isPacked() && fine[index] != 0)
          fine[index] += (index % (1 << step)) >> (elementShift - finer);
        if ((fine[index] & listTag) != 0 && index % (1 << step) != 0) {
          lists->push_back(std::vector((*lists)[fine[index] & ~listTag]));
          fine[index] = listTag | (lists->size() - 1);
        }
      }
      stock.give(std::exchange(plane, fine), shift);
    }
  reads <<= step;
  shift = elementShift = finer;
}

void Page::release(PlaneStock &stock) {
  for (auto &pair : planes)
    for (Cell *&plane : pair)
      if (plane)
        stock.give(std::exchange(plane, nullptr), shift);
}

GlobalShadow::~GlobalShadow() {
  for (const auto &[number, chunk] : chunks)
    for (Page &page : *chunk)
      if (page.present != 0)
        page.release(stock);
}

GlobalShadow::Chunk &GlobalShadow::chunkAt(uint64_t number) {
  const std::scoped_lock lock(mutex);
  std::unique_ptr<Chunk> &chunk = chunks[number];
  if (!chunk)
    chunk = std::make_unique<Chunk>();
  return *chunk;
}

} // namespace lanewise::monitor
