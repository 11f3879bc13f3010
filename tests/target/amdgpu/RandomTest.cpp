// No GPU runs our AMDGPU code, but the IR that goes to the back end can be read again and
// interpreted. A wrong id, lane exchange or uniformity hint then changes a result.
#include "compiler/Amdgpu.h"
#include "import/Import.h"
#include "random/Cases.h"

#include <gtest/gtest.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

AmdgpuOptions randomOptions(Random &random, const Trial &trial) {
  AmdgpuOptions options;
  options.output = AmdgpuOptions::Output::LLVM;
  options.processor = random.percent(50) ? "gfx900" : "gfx1030";
  options.subgroupSize = random.pick<unsigned>({8, 32, 32, 64});
  if (random.percent(70))
    options.localSize = trial.range.local;
  return options;
}

std::string checkLowered(const Function &kernel, const Trial &trial, AmdgpuOptions options) {
  options.subgroupSize = subgroupSizeOf(kernel, *options.subgroupSize);
  Expected<Output> expected =
      interpretTrial(kernel, trial, {.subgroupSize = *options.subgroupSize});
  if (!expected)
    return "invalid: " + toString(expected.takeError());
  const std::unique_ptr<Module> module = CloneModule(*kernel.getParent());
  if (Error error = compileForAmdgpu(*module, options).takeError())
    return "refused: " + toString(std::move(error));
  if (Error error = importKernelIR(*module))
    return "unreadable: " + toString(std::move(error));
  const Function &lowered = *cantFail(findKernel(*module, ""));
  const std::string failure = checkOutput(
      *expected, interpretTrial(lowered, trial, {.subgroupSize = subgroupSizeOf(lowered, 64)}));
  return failure.empty() ? ""
                         : failure + "\n" + options.processor + ", subgroups of " +
                               std::to_string(*options.subgroupSize);
}

TEST(RandomAmdgpu, KernelsKeepTheirResults) {
  forEachSeed(100, [](uint64_t seed) {
    KernelCase each(seed);
    each.forAmdgpu = true;
    const AmdgpuOptions options = randomOptions(each.random, each.trial);
    // A subgroup cannot wait for another of its wave, and a kernel that does so is refused.
    const bool mayBeRefused = each.kernel.waits && each.kernel.seesSubgroups;
    return each.reducedFailure([&](Function &kernel) {
      const std::string failure = checkLowered(kernel, each.trial, options);
      return mayBeRefused && StringRef(failure).contains("share a wave") ? "" : failure;
    });
  });
}

TEST(RandomAmdgpu, GraphsKeepTheirResults) {
  forEachSeed(60, [](uint64_t seed) {
    Random random(~seed);
    const Trial trial = randomTrial(random);
    const AmdgpuOptions options = randomOptions(random, trial);
    return reducedGraphFailure(seed, {}, trial, [&](const Function &kernel) {
      return checkLowered(kernel, trial, options);
    });
  });
}

/// The back end ends the process if it cannot turn a branch into operations on the execution mask.
TEST(RandomAmdgpu, BackEndTakesOurStructure) {
  forEachSeed(40, [](uint64_t seed) {
    Random random(~seed);
    AmdgpuOptions options = randomOptions(random, randomTrial(random));
    options.output = AmdgpuOptions::Output::Assembly;
    LLVMContext context;
    return toString(compileForAmdgpu(*randomCfg(seed, context), options).takeError());
  });
}

} // namespace
