// Counts the sectors and the wavefronts of each request to memory. The kernel does its tallies
// itself.
#include "monitor/Observer.h"
#include "monitor/Ordering.h"
#include "monitor/Vectors.h"

using namespace llvm;
using namespace lanewise::probe;

namespace lanewise::monitor {
namespace {

constexpr uint64_t sectorBytes = 32, bankBytes = 4, banks = 32;

/// The bytes from `first` to `last`, both included.
struct Span {
  uint64_t first, last;
};
using Spans = SmallVector<Span, limits::subgroupSize>;

LANEWISE_FOR_EACH_ISA Steps findSteps(const uint64_t *addresses, unsigned lanes, uint64_t step) {
  return stepsOf(addresses, lanes, step);
}

Spans spansOf(const uint64_t *addresses, uint64_t lanes, uint64_t bytes) {
  const Steps steps = findSteps(addresses, bit_width(lanes), bytes);
  Spans spans;
  while (lanes != 0) {
    const LaneRun run = takeRun(lanes, steps);
    const uint64_t first = addresses[run.first];
    spans.push_back({first, first + (run.isUniform ? 1 : run.count) * bytes - 1});
  }
  if (!std::ranges::is_sorted(spans, {}, &Span::first))
    std::ranges::sort(spans, {}, &Span::first);
  return spans;
}

struct Cost {
  uint64_t transactions, fewest;
};

/// A site's latest request. The next one usually has the same shape, and so the same cost.
struct Shape {
  uint64_t lanes = 0, space = 0;
  Cost cost = {};
  /// The addresses, less a multiple of a sector's size.
  LaneWords offsets = {};
};

/// Replaces the offsets, and returns the lanes in which they have changed.
LANEWISE_FOR_EACH_ISA uint64_t update(LaneWords &offsets, const uint64_t *addresses, unsigned lanes,
                                      uint64_t base) {
  uint64_t changed = 0;
  for (unsigned first = 0; first < lanes; first += wordsInVector) {
    const Words own = vectorAt(addresses + first) - base;
    changed |= bitsOf(own != vectorAt(&offsets[first])) << first;
    vectorAt(&offsets[first]) = own;
  }
  return changed;
}

/// Calls `visit(first, count)` for the ranges of units that the sorted spans touch, each unit once.
template <uint64_t UnitBytes> void forEachRange(ArrayRef<Span> spans, const auto &visit) {
  uint64_t next = 0;
  for (const Span &span : spans) {
    const uint64_t first = std::max(next, span.first / UnitBytes);
    next = std::max(next, span.last / UnitBytes + 1);
    visit(first, next - first);
  }
}

template <uint64_t UnitBytes> uint64_t unitsIn(ArrayRef<Span> spans) {
  uint64_t units = 0;
  forEachRange<UnitBytes>(spans, [&](uint64_t, uint64_t count) { units += count; });
  return units;
}

Cost sectorsOf(ArrayRef<Span> spans) {
  return {unitsIn<sectorBytes>(spans), divideCeil(unitsIn<1>(spans), sectorBytes)};
}

Cost wavefrontsOf(ArrayRef<Span> spans) {
  const uint64_t fewest = divideCeil(unitsIn<bankBytes>(spans), banks);
  if (spans.size() == 1)
    return {fewest, fewest};
  std::array<uint16_t, banks> words{};
  forEachRange<bankBytes>(spans, [&](uint64_t first, uint64_t count) {
    for (const uint64_t word : seq(first, first + count))
      ++words[word % banks];
  });
  return {*max_element(words), fewest};
}

class GroupProfiler final : public GroupObserver {
public:
  explicit GroupProfiler(const LaunchDescription &launch)
      : launch(launch), totals(launch.plan.counters), shapes(launch.plan.sites.size()) {
    counters = totals.data();
    call = [](Channel *channel, uint32_t site, uint32_t, uint64_t lanes, uint32_t wide) {
      static_cast<GroupProfiler *>(channel)->count(site, lanes, {*channel, wide});
      return Reply();
    };
  }

  void flush(bool) override {
    for (const auto [index, total] : enumerate(totals))
      if (total != 0)
        launch.journal.counter(fixedCounters + index) += total;
  }

private:
  void count(uint32_t number, uint64_t active, const Operands &operands) {
    const Site &site = launch.plan.sites[number];
    while (active != 0) {
      const uint64_t space = operands(SpaceOperand, countr_zero(active));
      const uint64_t lanes = operands.takeAlike(SpaceOperand, active);
      if (space == PrivateSpace)
        continue;
      const Cost cost = costOf(number, lanes, space, operands);
      uint64_t *own = &totals[site.first + (space - GlobalSpace) * transferCounters];
      ++own[Requests];
      own[Transactions] += cost.transactions;
      own[FewestTransactions] += cost.fewest;
    }
  }

  Cost costOf(uint32_t number, uint64_t lanes, uint64_t space, const Operands &operands) {
    const uint64_t bytes = launch.plan.sites[number].bytes;
    const uint64_t first = operands(AddressOperand, countr_zero(lanes));
    const auto price = space == LocalSpace ? wavefrontsOf : sectorsOf;
    if (!operands.varies(AddressOperand))
      return price(Span{first, first + bytes - 1});
    const uint64_t *addresses = operands.at(AddressOperand, 0);
    std::unique_ptr<Shape> &shape = shapes[number];
    if (!shape)
      shape = std::make_unique<Shape>();
    // Moving all lanes by a word only renames the banks.
    const uint64_t base = alignDown(first, space == LocalSpace ? bankBytes : sectorBytes);
    if ((update(shape->offsets, addresses, bit_width(lanes), base) & lanes) != 0 ||
        shape->lanes != lanes || shape->space != space) {
      shape->lanes = lanes;
      shape->space = space;
      shape->cost = price(spansOf(addresses, lanes, bytes));
    }
    return shape->cost;
  }

  const LaunchDescription &launch;
  std::vector<uint64_t> totals;
  std::vector<std::unique_ptr<Shape>> shapes;
};

class Profiler final : public LaunchObserver {
public:
  explicit Profiler(const LaunchDescription &launch) : launch(launch) {}

  std::unique_ptr<GroupObserver> makeGroupObserver() override {
    return std::make_unique<GroupProfiler>(launch);
  }

private:
  const LaunchDescription &launch;
};

} // namespace

std::unique_ptr<LaunchObserver> profile(const LaunchDescription &launch) {
  return std::make_unique<Profiler>(launch);
}

} // namespace lanewise::monitor
