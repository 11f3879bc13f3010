// The generator of racy kernels keeps its promises, as far as the interpreter and the CPU can tell.
#include "random/RaceKernels.h"

#include "exec/cpu/Load.h"
#include "random/Cases.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

TEST(RaceKernels, RaceOnlyOnceTheyAreWeakened) {
  unsigned weakened = 0, racy = 0;
  forEachSeed(60, [&](uint64_t seed) {
    const RaceKernel each(seed);
    std::vector<Diagnostic> races;
    std::string failure = each.withKernel([&](Function &kernel) {
      return toString(each.launch(interpret(
          kernel, {.subgroupSize = each.subgroupSize, .blockLimit = 200'000, .races = &races})));
    });
    if (each.weakenedLine != 0) {
      ++weakened;
      racy += !races.empty();
    } else if (!races.empty()) {
      failure +=
          "race on line " + std::to_string(races.front().location.line) + ": " + races.front().text;
    }
    return failure.empty() ? "" : failure + "\n" + each.describe();
  });
  RecordProperty("weakened", int(weakened));
  RecordProperty("racy", int(racy));
  EXPECT_GE(3 * racy, 2 * weakened);
}

TEST(RaceKernels, EndOnTheCpu) {
  forEachSeed(10, [](uint64_t seed) {
    const RaceKernel each(seed);
    const std::string failure = each.withKernel([&](Function &kernel) {
      CpuOptions options;
      options.subgroupSize = each.subgroupSize;
      options.threads = 1 + seed / 2 % 2;
      return inChildProcess([&] { return toString(each.launch(loadOnCpu(kernel, options))); });
    });
    return failure.empty() ? "" : failure + "\n" + each.describe();
  });
}

} // namespace
