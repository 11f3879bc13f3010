// Random kernels, with the interpreter as the oracle.
#include "random/Cases.h"
#include "transform/Inline.h"
#include "transform/Iterations.h"
#include "transform/NoAlias.h"
#include "transform/Passes.h"
#include "transform/Undefined.h"

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

/// Claims are sharp only once variables are values, so they are tested again after `passes`. Those
/// also give the interpreter other instructions for the same result.
std::string checkAfter(const char *passes, Function &kernel, const Trial &trial,
                       const UniformityOptions &analysis, const InterpreterOptions &interpreter,
                       const Output &expected) {
  dropNoAliasIfSynchronizing(*kernel.getParent());
  defineUnspecifiedValues(*kernel.getParent());
  pinIterations(*kernel.getParent());
  cantFail(inlineCalls(kernel));
  cantFail(runPasses(kernel, passes));
  unmarkUnsetArrays(*kernel.getParent());
  Output output;
  std::string failure = checkClaims(kernel, trial, analysis, interpreter, &output);
  if (failure.empty())
    failure = checkOutput(expected, output);
  return failure.empty() ? "" : formatv("after passes, {0}\n{1}", failure, passes).str();
}

TEST(RandomKernel, RunsOnTheCpuAndRefutesNoClaim) {
  forEachSeed(500, [](uint64_t seed) {
    KernelCase each(seed);
    const Trial &trial = each.trial;
    const unsigned width = each.random.pick({1, 4, 4, 4, 8, 8, 8, 8, 16, 16, 16, 32});
    const bool sizesKnown = each.random.percent(75);
    const InterpreterOptions interpreter{.subgroupSize = width,
                                         .headerChoice = each.random.below(4)};
    const char *passes =
        each.random.pick({"sroa", "sroa,early-cse,instcombine<no-verify-fixpoint>,lcssa"});
    const std::optional<uint64_t> planSeed = seed % 2 == 0 ? std::nullopt : std::optional(seed);
    return each.reducedFailure([&](Function &kernel) {
      UniformityOptions analysis;
      if (sizesKnown) {
        analysis.localSize = trial.range.local;
        analysis.subgroupSize = subgroupSizeOf(kernel, width);
      }
      Output expected;
      std::string failure = checkClaims(kernel, trial, analysis, interpreter, &expected);
      if (!failure.empty())
        return failure;
      failure = inChildProcess([&] {
        return checkOutput(expected, runTrial(loadAtWidth(kernel, width, planSeed), trial));
      });
      if (failure.empty())
        failure = checkAfter(passes, kernel, trial, analysis, interpreter, expected);
      return failure.empty() ? ""
                             : formatv("{0}\nwidth and subgroup size {1}", failure, width).str();
    });
  });
}

TEST(RandomKernel, SkipsBarriersOnTheCpu) {
  forEachSeed(20, [](uint64_t seed) {
    KernelCase each(seed);
    each.kernel = randomBarrierChain(seed);
    each.language = languagesIn(each.kernel.languages).front();
    each.trial.range.offset = {0, 0, 0};
    const unsigned width = each.random.pick({1, 4, 4, 8, 16});
    return each.reducedFailure([&](Function &kernel) {
      Expected<Output> expected = interpretTrial(kernel, each.trial, {.subgroupSize = width});
      if (!expected)
        return "invalid: " + toString(expected.takeError());
      const std::string failure = inChildProcess(
          [&] { return checkOutput(*expected, runTrial(loadAtWidth(kernel, width), each.trial)); });
      return failure.empty() ? "" : formatv("{0}\nwidth {1}", failure, width).str();
    });
  });
}

/// One language's reader checks another's, as the interpreter runs whatever a reader made.
TEST(RandomKernel, MeansTheSameInEachLanguage) {
  forEachSeed(120, [](uint64_t seed) {
    KernelCase each(seed);
    const std::vector<Language> languages = languagesIn(each.kernel.languages);
    each.trial.range.offset = {0, 0, 0};
    for (const Language other : drop_begin(languages)) {
      KernelCase first = each;
      first.language = languages.front();
      each.language = other;
      const std::string failure = each.reducedTextFailure([&](const std::string &text) {
        return first.withKernel(text, [&](Function &reference) {
          Expected<Output> expected =
              interpretTrial(reference, each.trial, {.subgroupSize = warpSize});
          if (!expected)
            return "invalid: " + toString(expected.takeError());
          return each.withKernel(text, [&](Function &kernel) {
            return checkOutput(*expected,
                               interpretTrial(kernel, each.trial, {.subgroupSize = warpSize}));
          });
        });
      });
      if (!failure.empty())
        return "against OpenCL C, " + failure;
    }
    return std::string();
  });
}

} // namespace
