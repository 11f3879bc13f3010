// No GPU runs our AMDGPU code, but the IR that goes to the back end can be read again and
// interpreted. A wrong id, lane exchange or uniformity hint then changes a result.
#include "driver/Amdgpu.h"
#include "frontend/llvm/Import.h"
#include "random/RandomCfg.h"
#include "random/RandomKernel.h"
#include "random/Reduce.h"
#include "random/Trial.h"

#include <gtest/gtest.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

struct Case {
  explicit Case(uint64_t seed) {
    Random random(~seed);
    trial = randomTrial(random);
    options.output = AmdgpuOptions::Output::LLVM;
    options.processor = random.percent(50) ? "gfx900" : "gfx1030";
    options.subgroupSize = random.pick<unsigned>({8, 32, 32, 64});
    if (random.percent(70))
      options.localSize = trial.range.local;
  }

  std::string check(const Module &module) const {
    if (!module.getFunction("k"))
      return "invalid: no kernel";
    Expected<Output> expected =
        interpretTrial(*module.getFunction("k"), trial, {.subgroupSize = *options.subgroupSize});
    if (!expected)
      return "invalid: " + toString(expected.takeError());
    const std::unique_ptr<Module> lowered = CloneModule(module);
    if (Error error = compileForAmdgpu(*lowered, options).takeError())
      return "refused: " + toString(std::move(error));
    if (Error error = importKernelIR(*lowered))
      return "unreadable: " + toString(std::move(error));
    const Function &kernel = *lowered->getFunction("k");
    return checkOutput(
        *expected,
        interpretTrial(kernel, trial, {.subgroupSize = requiredSubgroupSize(kernel).value_or(64)}));
  }

  std::string report(const std::string &failure) const {
    return failure.empty() ? ""
                           : trial.describe() + ", " + options.processor + ", subgroups of " +
                                 std::to_string(*options.subgroupSize) + "\n" + failure;
  }

  Trial trial;
  AmdgpuOptions options;
};

TEST(RandomAmdgpu, KernelsKeepTheirResults) {
  forEachSeed(30, [](uint64_t seed) {
    const Case each(seed);
    return each.report(reducedFailure(randomKernel(seed), [&](const std::string &source) {
      Expected<Program> program =
          loadProgram(MemoryBuffer::getMemBufferCopy(source),
                      {.path = "random.cl", .language = {}, .flags = {}, .forAmdgpu = true},
                      Form::KernelIR, nulls());
      return program ? each.check(*program->module) : "invalid: " + toString(program.takeError());
    }));
  });
}

TEST(RandomAmdgpu, GraphsKeepTheirResults) {
  forEachSeed(60, [](uint64_t seed) {
    LLVMContext context;
    const Case each(seed);
    return each.report(reducedFailure(*randomCfg(seed, context),
                                      [&](const Module &module) { return each.check(module); }));
  });
}

} // namespace
