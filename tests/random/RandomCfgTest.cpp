// Properties that hold on every control-flow graph.
#include "random/RandomCfg.h"
#include "random/Reduce.h"
#include "random/Trial.h"

#include <gtest/gtest.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

bool isIrreducible(const Cycle *cycle) {
  return !cycle->isReducible() || any_of(cycle->children(), isIrreducible);
}

TEST(RandomCfg, IsValidAndAboutHalfIrreducible) {
  unsigned irreducible = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    LLVMContext context;
    const std::unique_ptr<Module> module = randomCfg(seed, context);
    ASSERT_FALSE(verifyModule(*module, &errs())) << "seed " << seed;
    CycleInfo cycles;
    cycles.compute(*module->getFunction("k"));
    irreducible += any_of(cycles.toplevel_cycles(), isIrreducible);
  }
  EXPECT_NEAR(irreducible, 200, 40);
}

TEST(RandomCfg, ComputesTheSameWithAnyHeaders) {
  forEachSeed(200, [](uint64_t seed) {
    LLVMContext context;
    Random random(~seed);
    const Trial trial = randomTrial(random);
    return reducedFailure(*randomCfg(seed, context), [&](const Module &module) {
      const Function &kernel = *module.getFunction("k");
      Expected<Output> expected = interpretTrial(kernel, trial, {});
      return expected ? checkOutput(*expected, interpretTrial(kernel, trial, {.headerChoice = 1}))
                      : "invalid: " + toString(expected.takeError());
    });
  });
}

/// The rounds are: LLVM's rules alone, refinements with both sizes known, and with some unknown.
std::string checkRound(const Module &module, Random &random, unsigned round) {
  const Trial trial = randomTrial(random);
  InterpreterOptions interpreter;
  interpreter.subgroupSize = random.pick({2, 4, 4, 8, 8, 16, 16, 32, 64});
  interpreter.headerChoice = random.percent(30) ? 0 : random.below(1000);
  UniformityOptions analysis;
  analysis.refine = round != 0;
  if (round == 1 || random.percent(40))
    analysis.localSize = trial.range.local;
  if (round == 1 || random.percent(40))
    analysis.subgroupSize = interpreter.subgroupSize;
  const std::string failure = reducedFailure(module, [&](const Module &candidate) {
    return checkClaims(*candidate.getFunction("k"), trial, analysis, interpreter);
  });
  return failure.empty() ? "" : trial.describe() + "\n" + failure;
}

TEST(RandomCfg, RefutesNoClaim) {
  forEachSeed(600, [](uint64_t seed) {
    LLVMContext context;
    const std::unique_ptr<Module> module = randomCfg(seed, context, {.deterministic = false});
    Random random(~seed);
    std::string failure;
    for (unsigned round = 0; round < 3 && failure.empty(); ++round)
      failure = checkRound(*module, random, round);
    return failure;
  });
}

TEST(RandomCfg, RunsOnTheCpuAsInTheInterpreter) {
  forEachSeed(200, [](uint64_t seed) {
    LLVMContext context;
    Random random(~seed);
    const Trial trial = randomTrial(random);
    for (const unsigned width : cpuWidths) {
      const std::string failure =
          reducedFailure(*randomCfg(seed, context), [&](const Module &module) {
            return checkOnCpu(*module.getFunction("k"), trial, width);
          });
      if (!failure.empty())
        return trial.describe() + "\n" + failure;
    }
    return std::string();
  });
}

} // namespace
