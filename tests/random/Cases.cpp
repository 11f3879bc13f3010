#include "random/Cases.h"

#include "compiler/Load.h"
#include "random/Reduce.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::test {

void forEachSeed(uint64_t count, function_ref<std::string(uint64_t)> check) {
  unsigned mostFailures = 3;
  if (const char *most = std::getenv("LANEWISE_FAILURES"))
    ASSERT_TRUE(to_integer(most, mostFailures) && mostFailures > 0)
        << "LANEWISE_FAILURES must be a positive number";
  uint64_t seed = 0, end = count;
  if (const char *range = std::getenv("LANEWISE_SEEDS")) {
    const auto [first, last] = StringRef(range).split(':');
    ASSERT_TRUE(!first.getAsInteger(10, seed) && !last.getAsInteger(10, end) && seed < end)
        << "LANEWISE_SEEDS must be FIRST:END, such as 0:1000";
  }
  for (unsigned failures = 0; seed < end && failures < mostFailures; ++seed) {
    if (const std::string failure = check(seed); !failure.empty()) {
      ADD_FAILURE() << "seed " << seed << ": " << failure;
      ++failures;
    }
  }
}

namespace {

std::string withSource(const std::string &source, const SourceOptions &options,
                       function_ref<std::string(Function &)> check) {
  Expected<SourceModule> program = loadText(source, options, Form::KernelIR);
  if (!program)
    return "invalid: " + toString(program.takeError());
  Expected<Function *> function = findKernel(*program->module, "");
  return function ? check(**function) : "invalid: " + toString(function.takeError());
}

} // namespace

std::string withOpenCLKernel(const std::string &source,
                             function_ref<std::string(Function &)> check) {
  SourceOptions options = translate("", Language::OpenCL).options;
  options.flags = {"-cl-std=CL3.0"};
  return withSource(source, options, check);
}

KernelCase::KernelCase(uint64_t seed)
    : random(~seed), kernel(randomKernel(seed)), trial(randomTrial(random)),
      language(languagesIn(kernel.languages).front()) {
  // CUDA is picked less often, because its headers take longer to parse than a seed to check.
  if ((kernel.languages & InCuda) && random.percent(7))
    language = Language::CUDA;
  else if ((kernel.languages & InGlsl) && random.percent(35))
    language = Language::GLSL;
  if (language != Language::OpenCL)
    trial.range.offset = {0, 0, 0};
}

std::string KernelCase::withKernel(const std::string &text,
                                   function_ref<std::string(Function &)> check) const {
  auto [source, options] = translate(text, language);
  options.spirv.localSize = trial.range.local;
  options.forAmdgpu = forAmdgpu;
  return withSource(source, options, check);
}

std::string KernelCase::reducedFailure(function_ref<std::string(Function &)> check) const {
  return reducedTextFailure([&](const std::string &text) { return withKernel(text, check); });
}

std::string
KernelCase::reducedTextFailure(function_ref<std::string(const std::string &)> check) const {
  const auto [failure, text] = reduceText(kernel.text, check);
  if (failure.empty())
    return "";
  const auto [source, options] = translate(text, language);
  return failure + "\n" + options.path + " " + join(options.flags, " ") + "\n" + trial.describe() +
         "\n" + source;
}

unsigned subgroupSizeOf(const Function &kernel, unsigned preferred) {
  return requiredSubgroupSize(kernel).value_or(preferred);
}

void forEachKernel(uint64_t count, KernelCheck check) {
  forEachSeed(count, [&](uint64_t seed) {
    const KernelCase each(seed);
    return each.reducedFailure([&](Function &kernel) { return check(kernel, each.trial); });
  });
}

void forEachGraph(uint64_t count, const CfgOptions &options, KernelCheck check) {
  forEachSeed(count, [&](uint64_t seed) {
    Random random(~seed);
    const Trial trial = randomTrial(random);
    return reducedGraphFailure(seed, options, trial,
                               [&](const Function &kernel) { return check(kernel, trial); });
  });
}

std::string reducedGraphFailure(uint64_t seed, const CfgOptions &options, const Trial &trial,
                                function_ref<std::string(const Function &)> check) {
  LLVMContext context;
  const std::string failure =
      reducedFailure(*randomCfg(seed, context, options), [&](const Module &module) {
        const Function *kernel = module.getFunction("k");
        return kernel ? check(*kernel) : "invalid: no kernel";
      });
  return failure.empty() ? "" : trial.describe() + "\n" + failure;
}

} // namespace lanewise::test
