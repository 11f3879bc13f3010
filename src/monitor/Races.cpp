#include "monitor/Races.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

using namespace llvm;

namespace lanewise::monitor {
namespace {

/// Past these, an access takes the place of another one in its list, and a race may be missed.
constexpr size_t longestList = 256;
constexpr uint64_t mostListedCells = 32 << 20;
/// What a list takes besides its cells, with the spare room of the vector that holds it.
constexpr uint64_t cellsForEachList = 24;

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

  [[gnu::always_inline]] bool holds(Cell cell, Cell own) const {
    return cell - base < groupSpan || ((cell ^ own) & ownerMask) == 0 || cell == 0 ||
           (((cell ^ own) & subgroupMask) == 0 && cell - base < subgroupSpan);
  }

  template <unsigned Width>
  [[gnu::always_inline]] void test(const WordsOf<Width> &cells, const WordsOf<Width> &own,
                                   TruthsOf<Width> &ordered) const {
    const WordsOf<Width> age = cells - base, difference = cells ^ own;
    ordered = (cells == 0) | (age < groupSpan) | ((difference & ownerMask) == 0) |
              (((difference & subgroupMask) == 0) & (age < subgroupSpan));
  }
};

} // namespace

/// Checks one access. It keeps a page locked for as long as the lanes stay in it.
class RaceFinder::Pass {
public:
  Pass(RaceFinder &finder, const Access &access, Reporter report)
      : finder(finder), access(access), report(report), plan(finder.launch.plan),
        site(plan.sites[access.site]), role(roleOf(site)), space(access.space), bytes(site.bytes),
        laneShift(bit_width(bytes - 1)), keepsTwo(!plan.handsOff && !plan.splitsSubgroups),
        firstCell(finder.launch.layout.cellOf(
            {finder.owners[space], access.firstItem, finder.ordering.now()}, access.site)) {
    const CellLayout &layout = finder.launch.layout;
    const Cell start = finder.owners[space] << layout.groupShift;
    const Cell base = space == Global ? start : 0;
    const uint32_t subgroup = access.firstItem >> countr_zero(plan.subgroupSize);
    order = {base, start - base + (finder.ordering.groupTime(space) << layout.timeShift),
             start - base + (finder.ordering.subgroupTime(space, subgroup) << layout.timeShift),
             layout.ownerMask(), layout.ownerMask() & ~Cell(plan.subgroupSize - 1)};
  }

  LANEWISE_FOR_EACH_ISA static void run(Pass &pass, uint64_t lanes, const Steps &steps) {
    // Two lanes stand for all that read or update a word, where two cells do.
    const bool needsEach = !pass.keepsTwo || pass.role == Write;
    const uint64_t followers = (steps.same | steps.next) & lanes & lanes << 1;
    const uint64_t loners = lanes & ~followers & ~(followers >> 1);
    for (uint64_t rest = loners; rest != 0; rest = pass.checkScattered(rest & (rest - 1)))
      pass.checkRun(countr_zero(rest), 1);
    for (lanes &= ~loners; lanes != 0;) {
      const LaneRun run = takeRun(lanes, steps);
      const unsigned count = run.isUniform ? 1 : run.count;
      const unsigned step = run.isUniform && !needsEach ? run.count - 1 : count;
      for (unsigned lane = 0; lane < run.count; lane += step)
        pass.checkRun(run.first + lane, count);
    }
    pass.close();
  }

private:
  void close() {
    if (!page || space == Local)
      return;
    // A write supersedes the reads before it, so `y[i] += x` leaves no plane of reads behind.
    if (Cell *&reads = page->planes[Read][0]; reads && page->reads == 0)
      if (Cell *extra = std::exchange(finder.cleanPlanes[page->shift], std::exchange(reads, {})))
        finder.launch.stock.give(extra, page->shift);
    page->unlock();
  }

  /// `shift` is the coarsest that suits the run.
  [[gnu::noinline]] void open(uint64_t number, unsigned shift) {
    if (!page || number != pageNumber) {
      close();
      pageNumber = number;
      page = &finder.pageAt(space, number);
      if (space == Global)
        page->lock();
    }
    if (page->present == 0) {
      page->shift = shift;
      page->elementShift = std::min(shift, laneShift);
    } else if (!fits(shift)) {
      page->refine(std::min(shift, laneShift), finder.launch.stock);
    }
    if (Cell *&plane = page->planes[role][0]; !plane) {
      plane = role == Read ? std::exchange(finder.cleanPlanes[page->shift], {}) : nullptr;
      page->need(role, 0, finder.launch.stock);
    }
    listPlanes();
  }

  [[gnu::always_inline]] bool fits(unsigned shift) const {
    return page->shift <= shift && page->elementShift == std::min<unsigned>(page->shift, laneShift);
  }

  void listPlanes() {
    rivalCount = 0;
    for (const unsigned other : LanesOf{uint64_t(page->present & conflicts[role])})
      for (const Cell *plane : page->planes[other])
        if (plane)
          rivals[rivalCount++] = plane;
  }

  /// For adjacent lanes that access adjacent elements.
  [[gnu::always_inline]] void checkRun(unsigned lane, unsigned count) {
    const uint64_t offset = access.operands(probe::OffsetOperand, lane);
    const uint64_t position = access.position + offset, total = uint64_t(bytes) * count;
    const unsigned shift = countr_zero(position | total | 1 << coarsestShift);
    for (uint64_t done = 0; done < total;) {
      const uint64_t at = position + done, inPage = at % pageBytes;
      const uint64_t end = std::min(total, done + pageBytes - inPage), begin = done;
      if (!page || at / pageBytes != pageNumber || !fits(shift))
        open(at / pageBytes, shift);
      while (done < end) {
        const unsigned index = (inPage + done - begin) >> page->shift;
        const unsigned cells = std::min<uint64_t>((end - done) >> page->shift, wordsInVector);
        if (cells == 1   ? checkQuickly<1>(index, cells, lane, done)
            : cells <= 4 ? checkQuickly<4>(index, cells, lane, done)
                         : checkQuickly<wordsInVector>(index, cells, lane, done))
          done += cells << page->shift;
        else
          done += checkSlowly(index, cells, lane, done);
      }
      if (role == Write)
        store(access.address + offset, lane, begin, end);
    }
  }

  /// Checks lanes, from the first, for as long as each has one cell in the open page and needs no
  /// more than the quick tests. Returns the others.
  [[gnu::always_inline]] uint64_t checkScattered(uint64_t lanes) {
    const unsigned shift = laneShift, count = rivalCount;
    if (page->shift != shift || page->isPacked() || !access.operands.varies(probe::OffsetOperand))
      return lanes;
    // Copies, which the stores to the planes cannot change.
    const QuickOrder order = this->order;
    const uint64_t *offsets = access.operands.at(probe::OffsetOperand, 0);
    const uint64_t bias = access.position - pageNumber * pageBytes, cell = firstCell;
    const auto [firsts, seconds] = page->planes[role];
    Cell *reads = role == Write && space == Global ? page->planes[Read][0] : nullptr;
    const bool countsReads = role == Read && space == Global, stores = role == Write;
    const bool mayReplace = keepsTwo;
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = countr_zero(lanes);
      const uint64_t index = rotr(offsets[lane] + bias, int(shift));
      const Cell own = cell + lane;
      if (index >= pageBytes >> shift)
        return lanes;
      for (unsigned each = 0; each < count; ++each)
        if (!order.holds(rivals[each][index], own))
          return lanes;
      if (const Cell old = firsts[index]; order.holds(old, own)) {
        firsts[index] = own;
        if (countsReads)
          page->reads += old == 0;
      } else if (!seconds || !mayReplace) {
        return lanes;
      } else if (order.holds(seconds[index], own) ||
                 ((own ^ old) & order.ownerMask) > ((seconds[index] ^ old) & order.ownerMask)) {
        seconds[index] = own;
      }
      if (reads)
        page->reads -= std::exchange(reads[index], 0) != 0;
      if (stores)
        storeElement(access.address + offsets[lane], lane, 0, bytes);
    }
    return 0;
  }

  /// Does what `checkCell` does for several cells, or nothing if one of them may race. They start
  /// `skipped` bytes after the element of `lane`.
  template <unsigned Width>
  [[gnu::always_inline]] bool checkQuickly(unsigned index, unsigned count, unsigned lane,
                                           uint64_t skipped) {
    using Cells = WordsOf<Width>;
    Cells numbers, old, other;
    for (unsigned each = 0; each < Width; ++each)
      numbers[each] = each;
    const TruthsOf<Width> isOurs = numbers < uint64_t(Width == 1 ? 1 : count);
    const Cells own =
        firstCell + lane + ((skipped + (numbers << uint64_t(page->shift))) >> uint64_t(laneShift));
    TruthsOf<Width> isFine = isOurs, ordered;
    for (unsigned each = 0; each < rivalCount; ++each) {
      std::memcpy(&other, rivals[each] + index, sizeof other);
      order.test<Width>(other, own, ordered);
      isFine &= ordered;
    }
    if (bitsOf<Width>(isFine ^ isOurs) != 0)
      return false;
    const auto [firsts, seconds] = page->planes[role];
    std::memcpy(&old, firsts + index, sizeof old);
    order.test<Width>(old, own, ordered);
    if (const TruthsOf<Width> isExtra = isOurs & ~ordered; bitsOf<Width>(isExtra) != 0) {
      if (!seconds)
        return false;
      std::memcpy(&other, seconds + index, sizeof other);
      TruthsOf<Width> isFree;
      order.test<Width>(other, own, isFree);
      if (!keepsTwo && bitsOf<Width>(isExtra & ~isFree) != 0)
        return false;
      isFree |= ((own ^ old) & order.ownerMask) > ((other ^ old) & order.ownerMask);
      other = (isExtra & isFree) ? own : other;
      std::memcpy(seconds + index, &other, sizeof other);
    }
    other = (isOurs & ordered) ? own : old;
    std::memcpy(firsts + index, &other, sizeof other);
    if (space == Local)
      return true;
    if (role == Read)
      page->reads += std::popcount(bitsOf<Width>(isOurs & (old == 0)));
    if (Cell *reads = page->planes[Read][0]; reads && role == Write) {
      std::memcpy(&other, reads + index, sizeof other);
      page->reads -= std::popcount(bitsOf<Width>(isOurs & (other != 0)));
      other = isOurs ? Cells(0) : other;
      std::memcpy(reads + index, &other, sizeof other);
    }
    return true;
  }

  /// Returns the bytes that it has checked, which are none if it had to unpack the page.
  [[gnu::noinline]] uint64_t checkSlowly(unsigned index, unsigned count, unsigned lane,
                                         uint64_t skipped) {
    const bool wasPacked = page->isPacked();
    if (wasPacked)
      page->refine(laneShift, finder.launch.stock);
    else
      for (unsigned each = 0; each < count; ++each) {
        const uint64_t offset = skipped + (each << page->shift);
        checkCell(index + each, lane + (offset >> laneShift), offset % bytes);
      }
    listPlanes();
    return wasPacked ? 0 : count << page->shift;
  }

  std::array<uint64_t, 2> valueOf(unsigned lane) const {
    return {access.operands(probe::LowOperand, lane), access.operands(probe::HighOperand, lane)};
  }

  /// The cell stands for the bytes from `skipped` on of the lane's element.
  void checkCell(unsigned index, unsigned lane, uint64_t skipped) {
    const CellLayout &layout = finder.launch.layout;
    const uint32_t item = access.firstItem + lane;
    const uint64_t group = finder.owners[Global];
    const auto test = [&](Cell cell, Role its) {
      if (finder.isOrdered(cell, item, space))
        return;
      Epoch other = layout.epochOf(cell);
      other.group = space == Local ? group : other.group;
      if (site.isAtomic && (bit(its) & plainRoles) == 0 && other.group == group)
        return;
      const std::array value = valueOf(lane);
      const uint64_t address = access.address + access.operands(probe::OffsetOperand, lane);
      report({item, other, layout.siteOf(cell),
              role == Write && its == Write &&
                  std::memcmp(reinterpret_cast<const char *>(address) + skipped,
                              reinterpret_cast<const char *>(&value) + skipped,
                              size_t(1) << page->shift) == 0});
    };
    for (const unsigned other : LanesOf{uint64_t(page->present & conflicts[role])})
      for (const Cell *plane : page->planes[other]) {
        if (!plane)
          continue;
        if ((plane[index] & listTag) == 0)
          test(plane[index], Role(other));
        else
          for (const Cell cell : (*page->lists)[plane[index] & ~listTag])
            test(cell, Role(other));
      }
    finder.record(*page, space, role, index, firstCell + lane);
    if (Cell *reads = page->planes[Read][0]; reads && role == Write && space == Global &&
                                             reads[index] != 0 &&
                                             finder.isOrdered(reads[index], item, Global)) {
      reads[index] = 0;
      --page->reads;
    }
  }

  /// Stores the bytes `[from, to)` of the run that starts with `lane` at `address`.
  [[gnu::always_inline]] void store(uint64_t address, unsigned lane, uint64_t from, uint64_t to) {
    auto *memory = reinterpret_cast<char *>(address);
    if (bytes == sizeof(uint32_t) && (from | to) % sizeof(uint32_t) == 0) {
      const uint64_t *values = access.operands.at(probe::LowOperand, lane);
      const bool varies = access.operands.varies(probe::LowOperand);
      for (uint64_t each = from / sizeof(uint32_t); each < to / sizeof(uint32_t); ++each)
        std::memcpy(memory + each * sizeof(uint32_t), &values[varies ? each : 0], sizeof(uint32_t));
      return;
    }
    for (uint64_t each = from >> laneShift, start = each * bytes; start < to;
         ++each, start += bytes)
      storeElement(address + start, lane + each, std::max(from, start) - start,
                   std::min<uint64_t>(to - start, bytes));
  }

  [[gnu::always_inline]] void storeElement(uint64_t address, unsigned lane, uint64_t from,
                                           uint64_t to) const {
    auto *memory = reinterpret_cast<char *>(address);
    const uint64_t *low = access.operands.at(probe::LowOperand, lane);
    // A constant size saves a call.
    switch (from == 0 ? to : 0) {
    case 1:
      std::memcpy(memory, low, 1);
      break;
    case 4:
      std::memcpy(memory, low, 4);
      break;
    case 16:
      std::memcpy(memory + 8, access.operands.at(probe::HighOperand, lane), 8);
      [[fallthrough]];
    case 8:
      std::memcpy(memory, low, 8);
      break;
    default:
      const std::array value = valueOf(lane);
      std::memcpy(memory + from, reinterpret_cast<const char *>(&value) + from, to - from);
    }
  }

  RaceFinder &finder;
  const Access &access;
  const Reporter report;
  const probe::Plan &plan;
  const probe::Site &site;
  const Role role;
  const Space space;
  /// A byte's offset in a run, shifted by `laneShift`, is its lane's offset.
  const unsigned bytes, laneShift;
  const bool keepsTwo;
  /// That of lane 0.
  const Cell firstCell;
  QuickOrder order;
  Page *page = nullptr;
  uint64_t pageNumber = 0;
  /// The page's planes that the access may race with.
  std::array<const Cell *, size_t(2) * roles> rivals;
  unsigned rivalCount = 0;
};

RaceFinder::~RaceFinder() {
  for (Page &page : MutableArrayRef(localPages.get(), localPageCount))
    page.release(launch.stock);
  for (const auto [shift, plane] : enumerate(cleanPlanes))
    if (plane)
      launch.stock.give(plane, shift);
}

void RaceFinder::start(uint64_t group, uint64_t localBytes) {
  owners = {owners[Local] + 1, group};
  if (!localPages && localBytes != 0) {
    localPageCount = divideCeil(localBytes, pageBytes);
    localPages = std::make_unique<Page[]>(localPageCount);
  }
}

Page &RaceFinder::pageAt(Space space, uint64_t page) {
  const uint64_t number = page / GlobalShadow::chunkPages;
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
  return ordering.happensBefore(epoch, launch.layout.siteOf(cell), item, space);
}

void RaceFinder::addToList(Page &page, Cell &second, Cell own, Space space) {
  if ((second & listTag) == 0) {
    if (launch.listedCells >= mostListedCells)
      return;
    if (!page.lists)
      page.lists = std::make_unique<std::vector<std::vector<Cell>>>();
    page.lists->push_back({std::exchange(second, listTag | page.lists->size())});
    launch.listedCells += cellsForEachList;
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

void RaceFinder::record(Page &page, Space space, Role role, unsigned index, Cell own) {
  const uint32_t item = own & launch.layout.itemMask();
  Cell &first = page.planes[role][0][index];
  if (isOrdered(first, item, space)) {
    page.reads += role == Read && space == Global && first == 0;
    first = own;
    return;
  }
  Cell &second = page.need(role, 1, launch.stock)[index];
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

void RaceFinder::check(const Access &access, uint64_t lanes, const Steps &steps, Reporter report) {
  Pass pass(*this, access, report);
  Pass::run(pass, lanes, steps);
}

} // namespace lanewise::monitor
