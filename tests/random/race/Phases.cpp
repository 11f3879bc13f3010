// The patterns that synchronize with barriers.
#include "random/race/Patterns.h"

using namespace llvm;

namespace lanewise::test::race {
namespace {

constexpr unsigned wholeGroup = Writer::wholeGroup;

/// Between two barriers, either each work-item accesses only the chunk `p` that it owns, or all
/// only read. Tiles are nested, so a chunk that has been passed on through several barriers has
/// stayed within one tile of the widest of them, even if some of its owners have exited.
class Phases {
public:
  explicit Phases(Writer &writer)
      : writer(writer), random(writer.random), region(writer.data(random.percent(60))),
        widest(random.percent(60) ? wholeGroup : narrowTile(wholeGroup)) {}

  void add() {
    const bool isGuarded = widest != wholeGroup && random.percent(30);
    if (isGuarded)
      writer.open(formatv("if (l / {0} % 3 != 1)", widest));
    isInLoop = random.percent(35);
    if (isInLoop)
      writer.open(formatv("for (unsigned i = 0; i < {0}; ++i)", random.pick({"2", "3", "2 + w"})));
    cutChunks();
    accessOwnChunks();
    for (unsigned steps = random.between(1, 2); steps != 0; --steps)
      addStep();
    if (isInLoop) {
      writer.barrier(region.isLocal, widest);
      writer.close();
    }
    if (isGuarded)
      writer.close();
  }

private:
  unsigned narrowTile(unsigned limit) {
    return std::min(limit,
                    writer.isCuda ? random.pick({2U, 4U, 8U, 16U, 32U, 32U}) : writer.subgroupSize);
  }

  void cutChunks() {
    chunkBytes = random.pick({1, 2, 3, 4, 4, 6, 8, 12, 16, 16});
    owned = "$";
  }

  /// The chunk that a work-item owns.
  std::string chunkOf(const std::string &item) const {
    std::string text = owned;
    return text.replace(text.find('$'), 1, item);
  }

  std::string peerOf(const std::string &item, unsigned tile) {
    return formatv("peer({0}, {1}, {2}{3})", item, tile, random.pick({1, 1, 1, 3, 5, 17, 33}),
                   isInLoop && random.percent(40) ? " + i" : "");
  }

  Element partOf(const std::string &chunk) {
    unsigned bytes = MinAlign(chunkBytes, 16);
    while (bytes > 1 && random.percent(25))
      bytes /= 2;
    const unsigned parts = chunkBytes / bytes;
    return {region, bytes, formatv("{0} * ({1}) + {2}", parts, chunk, random.below(parts))};
  }

  std::string condition() {
    return formatv(false,
                   random.pick({"l % 3 != 0", "(l & 2) == 0", "l < {0}", "l >= {0}",
                                "(l + w) % 5 < 3", "l == {0}"}),
                   random.between(1, writer.items - 1));
  }

  void perhapsGuarded(function_ref<void()> access) {
    if (!random.percent(25))
      return access();
    writer.open("if (" + condition() + ")");
    access();
    writer.close();
    if (random.percent(40)) {
      writer.open("else");
      access();
      writer.close();
    }
  }

  void accessOwnChunks() {
    writer.line("p = " + chunkOf("l") + ";");
    if (random.percent(40))
      perhapsGuarded([&] { writer.read(partOf("p")); });
    perhapsGuarded([&] { writer.write(partOf("p")); });
    if (writer.isCuda && random.percent(15)) {
      writer.line(formatv("if ({0}) return;", condition()));
      writer.hasExits = true;
    }
  }

  void readShared(unsigned tile) {
    if (tile != wholeGroup || random.percent(40)) {
      const std::string first = formatv("l / {0} * {0}", tile);
      return writer.read(partOf(chunkOf(random.percent(40) ? first : peerOf("l", tile))));
    }
    // These reads take no notice of where chunks end.
    const unsigned bytes = 1 << random.below(5);
    const unsigned count = divideCeil(chunkBytes * writer.items, bytes);
    const unsigned stride = random.pick({0, 1, 1, 3});
    writer.read(
        {region, bytes, formatv("({0} * l + {1}) % {2}", stride, random.below(count), count)});
  }

  void addStep() {
    const unsigned tile = random.percent(70) ? widest : narrowTile(widest);
    writer.barrier(region.isLocal, tile);
    if (random.percent(50)) {
      for (unsigned reads = random.between(1, 2); reads != 0; --reads)
        perhapsGuarded([&] { readShared(tile); });
      writer.barrier(region.isLocal, tile);
    }
    if (tile == wholeGroup && random.percent(50))
      cutChunks();
    owned = chunkOf(peerOf("$", tile));
    accessOwnChunks();
  }

  Writer &writer;
  Random &random;
  Region region;
  /// No chunk leaves its tile of this size.
  unsigned widest;
  bool isInLoop = false;
  unsigned chunkBytes = 0;
  /// The index of the chunk that work-item `$` owns.
  std::string owned;
};

} // namespace

void addPhases(Writer &writer) { Phases(writer).add(); }

void addCounters(Writer &writer) {
  Random &random = writer.random;
  const bool crossesGroups = random.percent(40), isLocal = !crossesGroups && random.percent(60);
  const unsigned words = random.between(1, 3);
  const Region region = writer.flags(isLocal, words);
  const std::string start = region.of(crossesGroups ? "0" : "w");
  for (unsigned index = 0, count = random.between(1, 3); index < count; ++index) {
    const std::string pointer = formatv("{0} + (l + {1}) % {2}", start, index, words);
    // The first atomic always writes.
    const auto operation = Atomic::Operation(random.between(index == 0, Atomic::Max));
    const std::string operand = random.percent(25) ? "7U" : writer.freshValue();
    const bool isLoad = operation == Atomic::Load;
    writer.atomic({operation, isLocal, pointer, operand, false, false, crossesGroups},
                  isLoad ? "sum += {0};" : "{0};", /*mayBeVolatile=*/!isLocal,
                  isLoad ? "sum += *(" + pointer + ");" : "*(" + pointer + ") = " + operand + ";");
  }
  if (crossesGroups || random.percent(30))
    return;
  writer.barrier(isLocal, wholeGroup);
  writer.line(formatv("sum += (({0}unsigned char *)({1}))[l % {2}];",
                      writer.isCuda ? ""
                      : isLocal     ? "local "
                                    : "global ",
                      start, 4 * words));
  ++writer.accesses;
}

} // namespace lanewise::test::race
