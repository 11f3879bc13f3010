// Independent thread scheduling on the CPU, with the interpreter as the oracle.
#include "random/Cases.h"
#include "random/kernel/Threads.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

TEST(RandomThreads, WaitForEachOtherOnTheCpu) {
  forEachSeed(25, [](uint64_t seed) {
    KernelCase each(seed);
    each.kernel = randomThreadKernel(seed);
    each.language = Language::CUDA;
    each.trial.range.offset = {0, 0, 0};
    // A reduction could drop a barrier and leave a race, so a failure shows the whole kernel.
    const std::string failure = each.withKernel(each.kernel.text, [&](Function &kernel) {
      return checkOnCpu(kernel, each.trial, warpSize);
    });
    return failure.empty() ? "" : failure + "\n" + each.trial.describe() + "\n" + each.kernel.text;
  });
}

} // namespace
