#include "random/kernel/LoopNest.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::test {
namespace {

/// Each work-item owns this many words of `out`, as a row of its own or as a column.
constexpr unsigned ownWords = 24;
/// The most iterations of a loop. With a neighbour on each side, they stay within a row.
constexpr unsigned mostIterations = ownWords - 3;
constexpr unsigned largestPitch = 300, inputWords = 1 << 16;

class NestWriter {
public:
  NestWriter(Random &random, const NDRange &range)
      : random(random), range(range), ownsRows(random.percent(50)), hasGroups(random.percent(35)),
        index(random.pick({"int", "int", "int", "uint", "size_t"})) {}

  std::string write() {
    text = "kernel void k(global uint *out, global uint *other, global const uint *a,\n"
           "              global const uint *b, int n, int low, int high, int pitch) {\n";
    for (const auto [axis, name] : enumerate(ids))
      line(formatv("{0} {1} = {2};", index, name, idAlong(axis)));
    // The work-item's number has any of the dimensions as its fastest.
    std::array<unsigned, 3> order = {0, 1, 2};
    for (unsigned steps = random.percent(50) ? 0 : random.below(6); steps != 0; --steps)
      std::ranges::next_permutation(order);
    line(formatv("{0} self = ({1} * {2} + {3}) * {4} + {5};", index, ids[order[2]],
                 range.global[order[1]], ids[order[1]], range.global[order[0]], ids[order[0]]));
    if (hasGroups)
      line(formatv("local uint tile[{0}];\n  uint l = (get_local_id(2) * get_local_size(1) + "
                   "get_local_id(1)) * get_local_size(0) + get_local_id(0);",
                   volume(*range.local)));
    const bool hasBarriers = hasGroups && random.percent(80);
    unsigned open = 0;
    for (unsigned guards = hasBarriers ? 0 : random.below(4); guards != 0; --guards)
      if (random.percent(50)) {
        line("if (!(" + guard() + ")) return;");
      } else {
        line("if (" + guard() + (random.percent(40) ? " && " + guard() : "") + ") {");
        ++open;
      }
    line("uint sum = self;\n  float real = 1.0f;");
    for (unsigned count = random.between(1, 3); count != 0; --count)
      statement(hasBarriers);
    line(own(random.pick({"out", "other"}), "0") + " = sum + as_uint(real);");
    return text + std::string(open + 1, '}') + "\n";
  }

  /// Whether `other` may start a few words after `out`, and still have the same owners.
  bool allowsShift() const { return ownsRows; }

private:
  void line(const std::string &code) { text += "  " + code + "\n"; }

  std::string idAlong(size_t axis) {
    if (random.percent(30))
      return formatv("get_group_id({0}) * get_local_size({0}) + get_local_id({0})", axis);
    return range.offset[axis] == 0
               ? formatv("get_global_id({0})", axis).str()
               : formatv("get_global_id({0}) - {1}", axis, range.offset[axis]).str();
  }

  std::string id() { return ids[random.below(range.dimensions)]; }

  std::string guard() {
    const std::string term = id() + random.pick({"", "", "", " + 1", " - 2", " + low", " - high"});
    const std::string bound = random.pick({"high", "high", "high - 1", "low", "2 * low + 3", "5"});
    const std::string relation = random.pick({"<", "<", "<", "<=", ">", ">=", "!=", "=="});
    if (random.percent(15))
      return formatv("(uint)({0}) < (uint)({1})", term, bound);
    return random.percent(20) ? bound + " " + relation + " " + term
                              : term + " " + relation + " " + bound;
  }

  std::string own(StringRef buffer, StringRef word) const {
    return ownsRows ? formatv("{0}[self * {1} + {2}]", buffer, ownWords, word).str()
                    : formatv("{0}[({1}) * {2} + self]", buffer, word, volume(range.global)).str();
  }

  /// A word that nobody writes, along a row, down a column, or anywhere.
  std::string input() {
    const std::string across = id(), buffer = random.pick({"a", "b"});
    const std::string pitch = random.pick({"pitch", "pitch", "256", "2", "4"});
    switch (random.below(7)) {
    case 0:
    case 1:
      return formatv("{0}[{1} * {2} + k]", buffer, across, pitch);
    case 2:
    case 3:
    case 4:
      return formatv("{0}[k * {2} + {1}]", buffer, across, pitch);
    case 5:
      return formatv("{0}[k + {1}]", buffer, random.pick<std::string>({"1", across}));
    default:
      return formatv("{0}[b[{1} + k] % 999]", buffer, across);
    }
  }

  std::string term() { return random.percent(70) ? input() + " * " + input() : input(); }

  std::string inLoop() {
    const StringRef first = random.pick({"out", "other"}), second = random.pick({"out", "other"});
    switch (random.below(10)) {
    case 0:
    case 1:
      return "sum = sum * 3 + " + term() + ";";
    case 2:
    case 3:
      return own(first, "1") + " += " + term() + ";";
    case 4:
      return "real = fma(real, 0.75f, (float)(" + term() + " & 1023));";
    case 5:
      return own(first, "k + 1") + " += " + own(second, "k") + " * " + input() + ";";
    case 6:
      return own(first, "k") + " = " + term() + ";";
    case 7:
      return own(first, "k") + " ^= " + own(second, "k + 1") + " + sum;";
    case 8:
      return "if (" + (random.percent(50) ? guard() : input() + " & 16") + ") " + own(first, "2") +
             " += k;";
    default:
      return "{ uint own[4] = {1, 2, 3, sum}; own[" + input() + " & 3] += k; sum = own[k & 3]; }";
    }
  }

  std::string loop() {
    const std::string bound =
        random.pick<std::string>({"n", "n", "n", "n", "7", "16", formatv("min(n, (int){0})", id()),
                                  formatv("(int)({0} % 5)", id())});
    std::string code =
        formatv("for ({0} k = {1}; k < {2}; k++) {{", index, random.pick({0, 0, 1}), bound);
    for (unsigned count = random.between(1, 3); count != 0; --count)
      code += "\n    " + inLoop();
    return code + "\n  }";
  }

  void statement(bool hasBarriers) {
    const uint64_t items = volume(*range.local);
    const std::string barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    switch (random.below(hasBarriers ? 9 : 6)) {
    case 0:
      return line("for (int outer = 0; outer < " +
                  random.pick<std::string>({"2", "(low & 3)", id() + " % 3"}) + "; outer++) " +
                  loop());
    case 1:
      return line("if (" + guard() + ") " + loop());
    case 6:
      return line(
          formatv("tile[l] = sum; {0}\n  for (uint s = {1}; s > 0; s >>= 1) {{\n    if (l < s && l "
                  "+ s < {2}) "
                  "tile[l] += tile[l + s];\n    {0}\n  }\n  if (l {3}) sum += tile[0];\n  {0}",
                  barrier, PowerOf2Ceil(items) / 2, items, random.pick({"== 0", "< low", "> 8"})));
    case 7:
      return line(formatv("tile[l] = sum; {0}\n  for (int s = 0; s < (high & 3); s++) {{\n    if "
                          "(get_local_id(0) {1} low) {2} += tile[s % {3}];\n    {0}\n  }\n  {0}",
                          barrier, random.pick({"<", "<=", "==", ">"}), own("out", "3"), items));
    case 8:
      return line(formatv("for (int t = 0; t < 2; t++) {{\n    tile[l] = sum + t; {0}\n    for "
                          "(int k = 0; k < {1}; k++) "
                          "sum += tile[l - get_local_id(0) + k] * tile[(k * {1} + get_local_id(0)) "
                          "% {2}];\n    {0}\n  }",
                          barrier, (*range.local)[0], items));
    default:
      return line(loop());
    }
  }

  static constexpr std::array ids = {"x", "y", "z"};

  Random &random;
  const NDRange &range;
  const bool ownsRows;
  const bool hasGroups;
  const StringRef index;
  std::string text;
};

NDRange randomRange(Random &random) {
  static constexpr Size3 shapes[] = {{64, 1, 1}, {16, 1, 1}, {13, 1, 1}, {1, 1, 1},
                                     {16, 4, 1}, {8, 8, 1},  {4, 16, 1}, {5, 3, 1},
                                     {32, 2, 1}, {1, 7, 1},  {4, 4, 2},  {9, 2, 3}};
  NDRange range;
  range.local = range.global = random.pick(shapes);
  range.dimensions = range.global[2] > 1 ? 3 : range.global[1] > 1 ? 2 : 1;
  for (unsigned steps = random.between(1, 3); steps != 0; --steps) {
    const unsigned axis = random.below(range.dimensions), factor = random.between(2, 3);
    if (range.global[axis] * factor <= 200 && volume(range.global) * factor <= 800)
      range.global[axis] *= factor;
  }
  if (random.percent(25))
    range.offset[random.below(range.dimensions)] =
        random.pick<uint64_t>({3, 64, 0x1ffff000, 0x1ffffffa, 0xfffffff9});
  return range;
}

} // namespace

std::string LoopNest::describe() const {
  std::string text;
  for (const auto &[range, buffers, integers] : launches) {
    const auto list = [](const auto &values) { return make_range(values.begin(), values.end()); };
    text += formatv("global {0}; local {1}; offset {2}; integers {3}; buffers at {4}\n",
                    list(range.global), list(*range.local), list(range.offset), list(integers),
                    make_first_range(buffers));
  }
  return text;
}

LoopNest randomLoopNest(Random &random) {
  const NDRange range = randomRange(random);
  NestWriter writer(random, range);
  LoopNest nest{writer.write(), {}};
  const size_t owned = alignTo(volume(range.global) * ownWords + 1, bufferAlignment);
  nest.words = 2 * (owned + inputWords);
  NestLaunch launch{
      range,
      {{{0, owned}, {owned, owned}, {2 * owned, inputWords}, {2 * owned + inputWords, inputWords}}},
      {int32_t(random.between(0, mostIterations)), int32_t(random.between(0, 12)) - 3,
       int32_t(random.between(1, range.global[0] + 8)),
       random.pick<int32_t>({1, 33, 64, largestPitch})}};
  // A later launch must not get code that relies on a fact of an earlier one.
  for (unsigned count = random.between(1, 3); count != 0; --count) {
    const size_t shift = writer.allowsShift() ? random.below(2) : 0;
    launch.buffers[1] = {random.percent(35) ? shift : owned, owned - shift};
    launch.buffers[3].first = 2 * owned + random.pick<size_t>({0, 5, inputWords, inputWords});
    nest.launches.push_back(launch);
    if (const unsigned changed = random.below(5); changed < 3)
      launch.integers[changed] =
          std::max(launch.integers[changed] - int32_t(random.between(1, 3)), 0);
  }
  return nest;
}

} // namespace lanewise::test
