// Independent thread scheduling on the CPU, with the interpreter as the oracle.
#include "exec/cpu/Load.h"
#include "random/Cases.h"
#include "random/kernel/Threads.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

TEST(RandomThreads, WaitForEachOtherOnTheCpu) {
  forEachSeed(16, [](uint64_t seed) {
    KernelCase each(seed);
    each.kernel = randomThreadKernel(seed);
    each.language = Language::CUDA;
    each.trial.range.offset = {0, 0, 0};
    CpuOptions options;
    options.threads = each.random.between(1, 2);
    options.passes.verifyEach = true;
    // Code for any size of block knows less about which branches split a warp.
    options.adjustPlan = [forAny = each.random.percent(30)](cpu::Plan &plan, auto &&...) {
      plan.isForAnyGroup = forAny;
      plan.lanes.byRows &= !forAny;
    };
    // A reduction could drop a barrier and leave a race, so a failure shows the whole kernel.
    const std::string failure = each.withKernel(each.kernel.text, [&](Function &kernel) {
      return checkOnDevice(kernel, each.trial, warpSize,
                           [&] { return loadOnCpu(kernel, options); });
    });
    return failure.empty() ? "" : failure + "\n" + each.trial.describe() + "\n" + each.kernel.text;
  });
}

} // namespace
