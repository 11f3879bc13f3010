#include "monitor/Races.h"

#include "monitor/Vectors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

using namespace llvm;

namespace lanewise::monitor {
namespace {

/// Past these, an access takes the place of another one in its list, and a race may be missed.
constexpr size_t longestList = 256;
constexpr uint64_t mostListedCells = 32 << 20;

Role roleOf(const probe::Site &site) {
  return Role((!site.isAtomic ? Read : site.hasGroupScope ? NearRead : AtomicRead) + site.writes);
}

constexpr uint8_t bit(Role role) { return 1 << role; }
constexpr uint8_t plainRoles = bit(Read) | bit(Write);
/// For each role, those that it may race with. Two atomics do so only from different work-groups.
constexpr std::array<uint8_t, roles> conflicts = {bit(Write) | bit(AtomicWrite) | bit(NearWrite),
                                                  (1 << roles) - 1,
                                                  bit(Write) | bit(NearWrite),
                                                  plainRoles | bit(NearRead) | bit(NearWrite),
                                                  bit(Write) | bit(AtomicWrite) | bit(NearWrite),
                                                  (1 << roles) - 1};

/// The usual ways for a cell to happen before an access, as tests on its bits.
struct QuickOrder {
  Cell base, groupSpan, subgroupSpan, ownerMask, subgroupMask;

  [[gnu::always_inline]] void test(const Words &cells, const Words &own, Truths &ordered) const {
    const Words age = cells - base, difference = cells ^ own;
    ordered = (cells == 0) | (age < groupSpan) | ((difference & ownerMask) == 0) |
              (((difference & subgroupMask) == 0) & (age < subgroupSpan));
  }
};

std::array<uint64_t, 2> valueOf(const AccessRun &run, unsigned lane) {
  return {run.low[run.lowVaries ? lane : 0], run.high[run.highVaries ? lane : 0]};
}

/// Stores the bytes `[from, to)` of the run.
void store(const AccessRun &run, unsigned bytes, uint64_t from, uint64_t to) {
  if (bytes == sizeof(uint32_t) && (from | to) % bytes == 0) {
    for (uint64_t lane = from / sizeof(uint32_t); lane < to / sizeof(uint32_t); ++lane)
      std::memcpy(run.memory + lane * sizeof(uint32_t), &run.low[run.lowVaries ? lane : 0],
                  sizeof(uint32_t));
    return;
  }
  for (uint64_t lane = from / bytes; from < to; ++lane) {
    const std::array value = valueOf(run, lane);
    const uint64_t end = std::min(to, (lane + 1) * bytes);
    std::memcpy(run.memory + from, reinterpret_cast<const char *>(&value) + from - lane * bytes,
                end - from);
    from = end;
  }
}

} // namespace

/// The part of a run that lies in one page.
struct RaceFinder::Piece {
  const AccessRun &run;
  const probe::Site &site;
  Reporter report;
  Role role;
  Page &page;
  /// Its cells in the page, and the bytes of the run before them.
  unsigned first, count;
  uint64_t skipped;
  /// A byte's offset in the run, shifted by this, is its lane's offset.
  unsigned laneShift;
  /// The cell of the run's first lane.
  Cell own;
};

RaceFinder::~RaceFinder() {
  for (Page &page : MutableArrayRef(localPages.get(), localPageCount))
    page.release(launch.stock);
}

void RaceFinder::start(uint64_t group, uint64_t localBytes) {
  owners = {owners[Local] + 1, group};
  if (!localPages && localBytes != 0) {
    localPageCount = divideCeil(localBytes, pageBytes);
    localPages = std::make_unique<Page[]>(localPageCount);
  }
}

Page &RaceFinder::pageAt(Space space, uint64_t position) {
  const uint64_t page = position / pageBytes, number = page / GlobalShadow::chunkPages;
  if (space == Local)
    return localPages[page];
  // Buffers are aligned alike, so the low bits alone would collide.
  auto &[known, chunk] = recentChunks[number * 0x9E3779B97F4A7C15 >> 58];
  if (known != number || !chunk) {
    known = number;
    chunk = &launch.global.chunkAt(number);
  }
  return (*chunk)[page % GlobalShadow::chunkPages];
}

bool RaceFinder::isOrdered(Cell cell, uint32_t item, Space space) const {
  if (cell == 0)
    return true;
  Epoch epoch = launch.layout.epochOf(cell);
  if (space == Local && std::exchange(epoch.group, owners[Global]) != owners[Local])
    return true;
  return ordering.happensBefore(epoch, item, space);
}

void RaceFinder::addToList(Page &page, Cell &second, Cell own, Space space) {
  if ((second & listTag) == 0) {
    if (launch.listedCells >= mostListedCells)
      return;
    if (!page.lists)
      page.lists = std::make_unique<std::vector<std::vector<Cell>>>();
    page.lists->push_back({std::exchange(second, listTag | page.lists->size())});
    // This counts the list's own size.
    launch.listedCells += sizeof(page.lists->back());
  }
  std::vector<Cell> &list = (*page.lists)[second & ~listTag];
  const uint32_t item = own & launch.layout.itemMask();
  const auto isSuperseded = [&](Cell cell) { return isOrdered(cell, item, space); };
  if (isSuperseded(list.back())) {
    list.back() = own;
    return;
  }
  // Any lane of an earlier epoch that is still there is dropped before the list grows.
  if (list.size() == list.capacity() && (list.size() < longestList || isSuperseded(list.front())))
    erase_if(list, isSuperseded);
  if (list.size() == longestList ||
      (list.size() == list.capacity() && launch.listedCells >= mostListedCells)) {
    list[hash_value(own & launch.layout.ownerMask()) % list.size()] = own;
    return;
  }
  const size_t room = list.capacity();
  list.push_back(own);
  if (list.capacity() != room)
    launch.listedCells += list.capacity() - room;
}

void RaceFinder::record(const Piece &piece, unsigned index, Cell own) {
  Page &page = piece.page;
  const Space space = piece.run.space;
  const uint32_t item = own & launch.layout.itemMask();
  Cell &first = page.planes[piece.role][0][index];
  if (isOrdered(first, item, space)) {
    page.reads += piece.role == Read && first == 0;
    first = own;
    return;
  }
  Cell &second = page.need(piece.role, 1, launch.stock)[index];
  if ((second & listTag) == 0 && isOrdered(second, item, space)) {
    second = own;
    return;
  }
  // The further apart two owners are, the higher is the first bit in which their cells differ.
  const auto distanceOf = [&](Cell cell) { return (cell ^ first) & launch.layout.ownerMask(); };
  const probe::Plan &plan = launch.plan;
  if ((second & listTag) != 0 || plan.handsOff ||
      (plan.splitsSubgroups && std::max(distanceOf(own), distanceOf(second)) < plan.subgroupSize))
    addToList(page, second, own, space);
  else if (distanceOf(own) > distanceOf(second))
    second = own;
}

void RaceFinder::checkCell(const Piece &piece, unsigned index) {
  const AccessRun &run = piece.run;
  Page &page = piece.page;
  const uint64_t offset = piece.skipped + ((index - piece.first) << page.shift);
  const unsigned lane = offset >> piece.laneShift;
  const auto test = [&](Cell cell, Role role) {
    if (isOrdered(cell, run.item + lane, run.space))
      return;
    Epoch other = launch.layout.epochOf(cell);
    other.group = run.space == Local ? owners[Global] : other.group;
    if (piece.site.isAtomic && (bit(role) & plainRoles) == 0 && other.group == owners[Global])
      return;
    bool hasSameValue = false;
    if (piece.role == Write && role == Write) {
      const std::array value = valueOf(run, lane);
      hasSameValue = std::memcmp(run.memory + offset,
                                 reinterpret_cast<const char *>(&value) + offset % piece.site.bytes,
                                 size_t(1) << page.shift) == 0;
    }
    piece.report({run.item + lane, other, launch.layout.siteOf(cell), hasSameValue});
  };
  for (const unsigned role : LanesOf{uint64_t(page.present & conflicts[piece.role])})
    for (const Cell *plane : page.planes[role]) {
      if (!plane)
        continue;
      if ((plane[index] & listTag) == 0)
        test(plane[index], Role(role));
      else
        for (const Cell cell : (*page.lists)[plane[index] & ~listTag])
          test(cell, Role(role));
    }
  record(piece, index, piece.own + lane);
  if (Cell *reads = page.planes[Read][0]; reads && piece.role == Write && run.space == Global &&
                                          reads[index] != 0 &&
                                          isOrdered(reads[index], run.item + lane, Global)) {
    reads[index] = 0;
    --page.reads;
  }
}

/// Does what `checkCell` does, for eight cells at once, and leaves to it those that may race.
LANEWISE_FOR_EACH_ISA static uint64_t checkVector(Page &page, Role role, const QuickOrder &order,
                                                  unsigned index, unsigned count, Cell first,
                                                  uint64_t offset, unsigned laneShift,
                                                  bool keepsTwo, bool forgetsReads) {
  const unsigned begin = index;
  const uint64_t others = page.present & conflicts[role];
  Cell *const firsts = page.planes[role][0], *const seconds = page.planes[role][1];
  Cell *const reads = forgetsReads ? page.planes[Read][0] : nullptr;
  for (const unsigned end = index + count; index < end; index += wordsInVector) {
    const Truths isOurs = laneNumbers < uint64_t(end - index);
    const Words own =
        first + ((offset + ((laneNumbers + (index - begin)) << uint64_t(page.shift))) >>
                 uint64_t(laneShift));
    Truths isFine = isOurs, ordered;
    for (const unsigned other : LanesOf{others})
      for (const Cell *plane : page.planes[other])
        if (plane) {
          order.test(vectorAt(plane + index), own, ordered);
          isFine &= ordered;
        }
    if (bitsOf(isFine) != bitsOf(isOurs))
      return index;
    const Words old = vectorAt(firsts + index);
    order.test(old, own, ordered);
    if (const Truths isExtra = isOurs & ~ordered; bitsOf(isExtra) != 0) {
      if (!seconds)
        return index;
      const Words second = vectorAt(seconds + index);
      Truths isFree;
      order.test(second, own, isFree);
      if (!keepsTwo && bitsOf(isExtra & ~isFree) != 0)
        return index;
      isFree |= ((own ^ old) & order.ownerMask) > ((second ^ old) & order.ownerMask);
      vectorAt(seconds + index) = (isExtra & isFree) ? own : second;
    }
    vectorAt(firsts + index) = (isOurs & ordered) ? own : old;
    if (role == Read)
      page.reads += std::popcount(bitsOf(isOurs & (old == 0)));
    if (reads) {
      page.reads -= std::popcount(bitsOf(isOurs & (vectorAt(reads + index) != 0)));
      vectorAt(reads + index) = isOurs ? Words(0) : vectorAt(reads + index);
    }
  }
  return index;
}

void RaceFinder::checkInVectors(const Piece &piece) {
  const Space space = piece.run.space;
  const CellLayout &layout = launch.layout;
  const probe::Plan &plan = launch.plan;
  const Cell start = owners[space] << layout.groupShift, base = space == Global ? start : 0;
  const uint32_t subgroup = piece.run.item >> countr_zero(plan.subgroupSize);
  const QuickOrder order{base, start - base + (ordering.groupTime(space) << layout.timeShift),
                         start - base +
                             (ordering.subgroupTime(space, subgroup) << layout.timeShift),
                         layout.ownerMask(), layout.ownerMask() & ~Cell(plan.subgroupSize - 1)};
  for (unsigned index = piece.first, end = index + piece.count; index < end;) {
    index = checkVector(piece.page, piece.role, order, index, end - index, piece.own,
                        piece.skipped + ((index - piece.first) << piece.page.shift),
                        piece.laneShift, !plan.handsOff && !plan.splitsSubgroups,
                        piece.role == Write && space == Global);
    for (const unsigned stop = std::min(end, index + wordsInVector); index < stop; ++index)
      checkCell(piece, index);
  }
}

void RaceFinder::check(const AccessRun &run, Reporter report) {
  const probe::Site &site = launch.plan.sites[run.site];
  const Role role = roleOf(site);
  const uint64_t bytes = uint64_t(site.bytes) * run.count;
  const unsigned shift = countr_zero(run.position | site.bytes | 4);
  const Cell own = launch.layout.cellOf({owners[run.space], run.item, ordering.now()}, run.site);
  for (uint64_t done = 0; done < bytes;) {
    const uint64_t inPage = (run.position + done) % pageBytes;
    const uint64_t size = std::min(bytes - done, pageBytes - inPage);
    Page &page = pageAt(run.space, run.position + done);
    if (run.space == Global)
      page.lock();
    if (shift < page.shift)
      page.refine(shift, launch.stock);
    if (!page.planes[role][0])
      page.need(role, 0, launch.stock);
    const Piece piece{run,
                      site,
                      report,
                      role,
                      page,
                      unsigned(inPage >> page.shift),
                      unsigned(size >> page.shift),
                      done,
                      unsigned(bit_width(site.bytes - 1U)),
                      own};
    checkInVectors(piece);
    if (role == Write)
      store(run, site.bytes, done, done + size);
    // A write supersedes the reads before it, so `y[i] += x` leaves no plane of reads behind.
    if (role == Write && page.reads == 0 && page.planes[Read][0] && run.space == Global &&
        inPage + size == pageBytes)
      launch.stock.give(std::exchange(page.planes[Read][0], nullptr), page.shift);
    if (run.space == Global)
      page.unlock();
    done += size;
  }
}

} // namespace lanewise::monitor
