// Code for AArch64, linked with its C header and run by qemu-user.
#include "compiler/Cpu.h"
#include "random/Cases.h"
#include "random/Linked.h"

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

std::string hostProgram(const Trial &trial, size_t words) {
  const NDRange &range = trial.range;
  const auto list = [&](const Size3 &size) {
    return make_range(size.begin(), size.begin() + range.dimensions);
  };
  return formatv(
             "#define GLOBAL {0}\n#define LOCAL {1}\n#define OFFSET {2}\n#define AB {3}u, {4}u\n"
             "#define INPUT {5}\n#define FACTOR {6}u\n#define WORDS {7}\n#define SHARED {8}\n",
             list(range.global), list(*range.local), list(range.offset), trial.a, trial.b,
             inputWords, inputFactor, words, sharedWords)
             .str() +
         R"(#include <stdio.h>
            _Alignas(128) uint32_t in[INPUT], out[WORDS];
            int main(void) {
              for (uint32_t i = 0; i < INPUT; ++i)
                in[i] = (i + 1) * FACTOR;
              lanewise_range range = {{GLOBAL}, {LOCAL}, {OFFSET}};
              return lanewise_k_launch(range, out, in, out + WORDS - SHARED, AB) ||
                     fwrite(out, sizeof out, 1, stdout) != 1;
            })";
}

TEST(RandomKernel, RunsOnNeonAsInTheInterpreter) {
  forEachSeed(30, [](uint64_t seed) {
    KernelCase each(seed);
    // The host program calls the kernel `k`, and a shader's is `main`.
    if (each.language == Language::GLSL)
      return std::string();
    const Trial &trial = each.trial;
    const unsigned width = each.random.pick(cpuWidths);
    const CpuOptions options{.cpu = "cortex-a76", .width = width, .subgroupSize = width};
    const std::optional<Size3> local = each.random.percent(50) ? trial.range.local : std::nullopt;
    return each.reducedFailure([&](Function &kernel) {
      Expected<Output> expected = interpretTrial(kernel, trial, {.subgroupSize = width});
      if (!expected)
        return "invalid: " + toString(expected.takeError());
      DiagnosticList warnings;
      Expected<CpuCode> code =
          compileForCpu(*kernel.getParent(), options, local, CpuOutput::Object, warnings);
      return code ? checkOutput(*expected, runLinked(*code, hostProgram(trial, expected->size()),
                                                     expected->size(), HostKind::QemuAArch64))
                  : "refused: " + toString(code.takeError());
    });
  });
}

} // namespace
