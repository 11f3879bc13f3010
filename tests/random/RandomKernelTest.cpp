// Properties that hold for every kernel in OpenCL C.
#include "random/RandomKernel.h"
#include "driver/Source.h"
#include "random/Reduce.h"
#include "random/Trial.h"
#include "transform/Inline.h"
#include "transform/Passes.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

/// Compiles the seed's kernel for `check`, and reduces it if that fails.
std::string checkKernel(uint64_t seed, const Trial &trial,
                        function_ref<std::string(Function &)> check) {
  const std::string failure = reducedFailure(randomKernel(seed), [&](const std::string &source) {
    SourceOptions options;
    options.path = "random.cl";
    Expected<Program> program =
        loadProgram(MemoryBuffer::getMemBufferCopy(source), options, Form::KernelIR, nulls());
    if (!program)
      return "invalid: " + toString(program.takeError());
    Expected<Function *> kernel = findKernel(*program->module, "k");
    return kernel ? check(**kernel) : "invalid: " + toString(kernel.takeError());
  });
  return failure.empty() ? "" : trial.describe() + "\n" + failure;
}

/// Claims are sharp only once variables are values, so each stage tests them again. LLVM's passes
/// also give the interpreter other instructions for the same result.
std::string checkStages(Function &kernel, const Trial &trial, const UniformityOptions &analysis,
                        const InterpreterOptions &interpreter) {
  std::string failure = checkClaims(kernel, trial, analysis, interpreter);
  if (!failure.empty())
    return failure;
  const Output expected = cantFail(interpretTrial(kernel, trial, interpreter));
  cantFail(inlineCalls(kernel));
  for (const char *passes : {"sroa", "early-cse,instcombine<no-verify-fixpoint>,lcssa"}) {
    cantFail(runPasses(kernel, passes));
    failure = checkOutput(expected, interpretTrial(kernel, trial, interpreter));
    if (failure.empty())
      failure = checkClaims(kernel, trial, analysis, interpreter);
    if (!failure.empty())
      return failure + "\nafter inlining and the passes up to " + passes;
  }
  return "";
}

TEST(RandomKernel, RefutesNoClaim) {
  forEachSeed(300, [](uint64_t seed) {
    Random random(~seed);
    const Trial trial = randomTrial(random);
    InterpreterOptions interpreter;
    interpreter.subgroupSize = random.pick({4, 8, 16, 32});
    interpreter.headerChoice = random.below(4);
    UniformityOptions analysis;
    if (random.percent(75)) {
      analysis.localSize = trial.range.local;
      analysis.subgroupSize = interpreter.subgroupSize;
    }
    return checkKernel(seed, trial, [&](Function &kernel) {
      return checkStages(kernel, trial, analysis, interpreter);
    });
  });
}

TEST(RandomKernel, RunsAtEveryWidthAsInTheInterpreter) {
  forEachSeed(200, [](uint64_t seed) {
    Random random(~seed);
    const Trial trial = randomTrial(random);
    for (const unsigned width : cpuWidths) {
      const auto check = [&](Function &kernel) { return checkOnCpu(kernel, trial, width); };
      if (std::string failure = checkKernel(seed, trial, check); !failure.empty())
        return failure;
    }
    return std::string();
  });
}

} // namespace
