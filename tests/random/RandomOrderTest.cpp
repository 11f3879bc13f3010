// Kernels in the style of loop nests, under every order of work-items that the CPU target has, with
// buffers that may overlap and sizes that may be odd. The interpreter is the oracle.
#include "exec/cpu/Load.h"
#include "random/Cases.h"
#include "random/Linked.h"
#include "random/RandomPlan.h"
#include "random/kernel/LoopNest.h"

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

/// Runs the nest's launches one after the other on one piece of memory, and returns that.
Expected<Output> runNest(Expected<std::unique_ptr<Executable>> executable, const LoopNest &nest) {
  if (!executable)
    return executable.takeError();
  constexpr size_t padding = bufferAlignment / sizeof(uint32_t);
  Output storage(nest.words + padding);
  const size_t first =
      offsetToAlignedAddr(storage.data(), Align(bufferAlignment)) / sizeof(uint32_t);
  const MutableArrayRef<uint32_t> memory = MutableArrayRef(storage).slice(first, nest.words);
  for (auto [index, word] : enumerate(memory))
    word = (index + 1) * inputFactor;
  for (const NestLaunch &launch : nest.launches) {
    std::array integers = launch.integers;
    SmallVector<LaunchArgument> arguments;
    for (const auto &[start, size] : launch.buffers)
      arguments.push_back(
          {{reinterpret_cast<std::byte *>(&memory[start]), size * sizeof(uint32_t)}});
    for (int32_t &integer : integers)
      arguments.push_back({{reinterpret_cast<std::byte *>(&integer), sizeof integer}});
    if (Error error = (*executable)->launch(launch.range, arguments).takeError())
      return std::move(error);
  }
  return memory.vec();
}

std::string compare(const Output &expected, Expected<Output> actual) {
  if (!actual)
    return "failed: " + toString(actual.takeError());
  const auto [right, wrong] = std::ranges::mismatch(expected, *actual);
  return right == expected.end()
             ? ""
             : formatv("word {0} is {1}, not {2}", right - expected.begin(), *wrong, *right).str();
}

/// `check` gets the kernel, its nest and the interpreter's result.
void forEachNest(
    uint64_t count,
    function_ref<std::string(Random &, Function &, const LoopNest &, const Output &)> check) {
  forEachSeed(count, [&](uint64_t seed) {
    Random random(seed);
    const LoopNest nest = randomLoopNest(random);
    const std::string failure = withOpenCLKernel(nest.text, [&](Function &kernel) {
      Expected<Output> expected = runNest(interpret(kernel, {}), nest);
      if (!expected)
        return "invalid: " + toString(expected.takeError());
      return inChildProcess([&] { return check(random, kernel, nest, *expected); });
    });
    return failure.empty() ? "" : failure + "\n" + nest.describe() + nest.text;
  });
}

CpuOptions checkedOptions(Random &random) {
  CpuOptions options;
  options.threads = random.between(1, 3);
  options.passes.verifyEach = true;
  return options;
}

TEST(RandomOrder, EveryPlanGivesTheSameBits) {
  forEachNest(
      250, [](Random &random, Function &kernel, const LoopNest &nest, const Output &expected) {
        std::string plans;
        CpuOptions options = checkedOptions(random);
        options.adjustPlan = [&](cpu::Plan &plan, const cpu::KernelTraits &traits,
                                 const cpu::LaunchOutline &launch) {
          plan.lanes.width = random.pick({1, 4, 8, 8, 8, 16, 16, 32});
          shufflePlan(random, plan, traits, launch);
          plans += "\n" + describe(plan);
        };
        const std::string difference = compare(expected, runNest(loadOnCpu(kernel, options), nest));
        return difference.empty() ? "" : difference + plans;
      });
}

TEST(RandomOrder, VariantsThatShareALaunchGiveTheSameBits) {
  forEachNest(25,
              [](Random &random, Function &kernel, const LoopNest &nest, const Output &expected) {
                CpuOptions options = checkedOptions(random);
                options.eagerness = 1e6;
                return compare(expected, runNest(loadOnCpu(kernel, options), nest));
              });
}

std::string hostProgram(const LoopNest &nest) {
  std::string text =
      formatv("#include <stdio.h>\n_Alignas(128) uint32_t m[{0}];\nint main(void) {{\n"
              "for (uint32_t i = 0; i < {0}; ++i) m[i] = (i + 1) * {1}u;\n",
              nest.words, inputFactor);
  for (const NestLaunch &launch : nest.launches) {
    const NDRange &range = launch.range;
    const auto list = [&](const Size3 &size) {
      return make_range(size.begin(), size.begin() + range.dimensions);
    };
    text += formatv("if (lanewise_k_launch((lanewise_range){{{{{0}}, {{{1}}, {{{2}}}, m + {3:$[, m "
                    "+ ]}, {4})) return 1;\n",
                    list(range.global), list(*range.local), list(range.offset),
                    make_first_range(launch.buffers),
                    make_range(launch.integers.begin(), launch.integers.end()));
  }
  return text + "return fwrite(m, sizeof m, 1, stdout) != 1; }\n";
}

TEST(RandomOrder, LinkedCodeTestsItsLaunches) {
  forEachNest(40,
              [](Random &random, Function &kernel, const LoopNest &nest, const Output &expected) {
                DiagnosticList warnings;
                const std::optional<Size3> local =
                    random.percent(50) ? nest.launches.front().range.local : std::nullopt;
                Expected<CpuCode> code = compileForCpu(*kernel.getParent(), checkedOptions(random),
                                                       local, CpuOutput::Object, warnings);
                return code ? compare(expected, runLinked(*code, hostProgram(nest), nest.words,
                                                          HostKind::ThisMachine))
                            : "refused: " + toString(code.takeError());
              });
}

} // namespace
