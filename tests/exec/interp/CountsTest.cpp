// The counts of a profile, against figures that were worked out on paper.
#include "exec/interp/SourceKernel.h"

#include <gtest/gtest.h>

using namespace lanewise;
using namespace lanewise::interp;
using namespace lanewise::test;
using enum AccessKind;

namespace {

using Table = decltype(LineCounts::accesses);

std::map<unsigned, LineCounts> countsOf(Language language, const std::string &body,
                                        const Size3 &local = {32, 1, 1},
                                        const std::string &before = "") {
  Counts counts;
  EXPECT_EQ(
      runSource(language, body, {2, local, local}, {.subgroupSize = 32, .counts = &counts}, before),
      "");
  std::map<unsigned, LineCounts> byLine;
  for (const auto &[place, line] : counts)
    byLine[place.second] = line;
  return byLine;
}

/// Each of 32 warps holds one row of a 32 by 32 matrix, which is 128 bytes or 4 sectors. A column
/// of the matrix is in 32 sectors. A column of the tile is in one bank, unless the rows are padded.
TEST(Counts, OfATranspose) {
  auto direct =
      countsOf(Language::CUDA, "h[32 * l + threadIdx.y] = g[32 * threadIdx.y + l];", {32, 32, 1});
  EXPECT_EQ(direct[1].accesses, (Table{{{Load, GlobalSpace}, {32, 32 * 4, 0}},
                                       {{Store, GlobalSpace}, {32, 32 * 32, 0}}}));
  for (const auto &[pitch, passes] : {std::pair("32", 32U), std::pair("33", 1U)}) {
    auto tiled = countsOf(Language::CUDA,
                          "s[PITCH * threadIdx.y + l] = g[32 * threadIdx.y + l];\n"
                          "__syncthreads();\n"
                          "h[32 * threadIdx.y + l] = s[PITCH * l + threadIdx.y];",
                          {32, 32, 1}, std::string("#define PITCH ") + pitch);
    EXPECT_EQ(tiled[1].accesses,
              (Table{{{Load, GlobalSpace}, {32, 32 * 4, 0}}, {{Store, LocalSpace}, {32, 0, 32}}}));
    EXPECT_EQ(tiled[2], (LineCounts{.executions = 32, .activeLanes = 1024}));
    EXPECT_EQ(tiled[3].accesses, (Table{{{Load, LocalSpace}, {32, 0, 32 * passes}},
                                        {{Store, GlobalSpace}, {32, 32 * 4, 0}}}));
  }
}

/// Of 40 work-items, 0 to 7 take the branch. So the first subgroup diverges, and the second has 8
/// lanes that all skip it. The loop's test runs with 32, 24, 16 and 8 lanes, and all but the last
/// time some of them go on.
TEST(Counts, OfLinesAndBranches) {
  auto lines = countsOf(Language::OpenCL, "if (l < 8)\n  g[l] = 1;", {40, 1, 1});
  EXPECT_EQ(lines[1], (LineCounts{2, 40, 2, 1}));
  EXPECT_EQ(lines[2], (LineCounts{1, 8, 0, 0, {{{Store, GlobalSpace}, {1, 1, 0}}}}));
  lines = countsOf(Language::OpenCL, "l /= 8;\ndo w++;\nwhile (\n  l-- != 0);");
  EXPECT_EQ(lines[4].executions, 4U);
  EXPECT_EQ(lines[4].activeLanes, 80U);
  EXPECT_EQ(lines[2].branches + lines[3].branches + lines[4].branches, 4U);
  EXPECT_EQ(lines[2].divergentBranches + lines[3].divergentBranches + lines[4].divergentBranches,
            3U);
}

TEST(Counts, SplitLargeValuesAndCopies) {
  auto lines = countsOf(Language::OpenCL,
                        "((global uint8 *)g)[l] = 1;\n"
                        "((global Triple *)g)[l] = ((local Triple *)s)[l];\n"
                        "atomic_inc(s + 32 * (l & 1));",
                        {32, 1, 1}, "typedef struct { uint x, y, z; } Triple;");
  EXPECT_EQ(lines[1].accesses, (Table{{{Store, GlobalSpace}, {2, 2 * 32, 0}}}));
  // Each of three units takes one word in 12 bytes, from all of 12 sectors and from 32 banks.
  EXPECT_EQ(lines[2].accesses,
            (Table{{{Load, LocalSpace}, {3, 0, 3}}, {{Store, GlobalSpace}, {3, 3 * 12, 0}}}));
  EXPECT_EQ(lines[3].accesses, (Table{{{Atomic, LocalSpace}, {1, 0, 2}}}));
}

TEST(Counts, GiveAGenericAccessOneRequestForEachSpace) {
  auto lines = countsOf(Language::CUDA,
                        "const unsigned *p = l < 16 ? g + l : l < 24 ? s : l < 28 ? table : &w;\n"
                        "w = *p;",
                        {32, 1, 1}, "__constant__ unsigned table[1] = {1};");
  EXPECT_EQ(lines[2].accesses, (Table{{{Load, GlobalSpace}, {1, 2, 0}},
                                      {{Load, ConstantSpace}, {1, 1, 0}},
                                      {{Load, LocalSpace}, {1, 0, 1}}}));
}

TEST(Counts, GiveAnAccessWithoutALineToItsCall) {
  auto lines = countsOf(Language::OpenCL, "set(g);", {32, 1, 1},
                        "__attribute__((nodebug)) void set(global uint *p) { *p = 1; }");
  EXPECT_EQ(lines[1].accesses, (Table{{{Store, GlobalSpace}, {1, 1, 0}}}));
}

} // namespace
