#include "random/Trial.h"

#include "compiler/Claims.h"
#include "exec/cpu/Load.h"
#include "random/RandomPlan.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstring>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace lanewise::test {
namespace {

constexpr unsigned outputWords = outputRows * largestGroup * mostGroups;

struct Buffers {
  alignas(bufferAlignment) uint32_t out[outputWords] = {};
  alignas(bufferAlignment) uint32_t shared[sharedWords] = {};
};

struct Input {
  Input() {
    for (auto [index, word] : enumerate(words))
      word = (index + 1) * inputFactor;
  }
  alignas(bufferAlignment) uint32_t words[inputWords];
};

Input &input() {
  static Input only;
  return only;
}

template <typename T> LaunchArgument argument(T &object) {
  return {{reinterpret_cast<std::byte *>(&object), sizeof object}};
}

} // namespace

std::chrono::milliseconds patience(LLVM_ADDRESS_SANITIZER_BUILD ? 60'000 : 6'000);

std::string inChildProcess(function_ref<std::string()> check) {
  // A busy machine may hold a process up for long, so processor time decides first.
  constexpr unsigned secondsUntilHung = 600;
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0)
    return std::string("no child process: ") + std::strerror(errno);
  if (child == 0) {
    const itimerval limit{{}, {patience.count() / 1000, patience.count() % 1000 * 1000}};
    setitimer(ITIMER_PROF, &limit, nullptr);
    alarm(secondsUntilHung);
    raw_fd_ostream(ends[1], /*shouldClose=*/true) << check();
    _exit(0);
  }
  close(ends[1]);
  SmallString<128> text;
  cantFail(sys::fs::readNativeFileToEOF(ends[0], text));
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (status == 0)
    return std::string(text);
  if (!WIFSIGNALED(status))
    return "crashed: exit";
  return is_contained({SIGPROF, SIGALRM}, WTERMSIG(status))
             ? "hung: out of time"
             : std::string("crashed: ") + strsignal(WTERMSIG(status));
}

std::string Trial::describe() const {
  const auto list = [&](const Size3 &size) {
    return make_range(size.begin(), size.begin() + range.dimensions);
  };
  return formatv("global {0:$[,]}, local {1:$[,]}, offset {2:$[,]}, a = {3}, b = {4}",
                 list(range.global), list(*range.local), list(range.offset), a, b);
}

Trial randomTrial(Random &random) {
  static constexpr Size3 shapes[] = {{16, 1, 1}, {32, 1, 1}, {64, 1, 1}, {8, 1, 1}, {24, 1, 1},
                                     {13, 1, 1}, {21, 1, 1}, {3, 1, 1},  {1, 1, 1}, {16, 2, 1},
                                     {8, 4, 1},  {4, 8, 1},  {2, 8, 1},  {5, 3, 1}, {1, 16, 1},
                                     {12, 3, 1}, {4, 4, 2},  {8, 1, 3},  {3, 2, 3}, {2, 2, 8}};
  Trial trial;
  NDRange &range = trial.range;
  range.local = range.global = random.pick(shapes);
  range.dimensions = range.global[2] > 1 ? 3 : range.global[1] > 1 ? 2 : 1;
  if (range.dimensions < 3 && random.percent(10))
    ++range.dimensions;
  range.global[random.below(range.dimensions)] *= 2;
  if (volume(range.global) <= 32 && random.percent(50))
    range.global[random.below(range.dimensions)] *= 2;
  for (unsigned axis = 0; axis < range.dimensions; ++axis)
    if (random.percent(35))
      range.offset[axis] =
          random.pick<uint64_t>({1, 3, 16, 123, 250, 65530, 0x1fffefc0, 0x7ffffffb, 0xfffffff9});
  trial.a = random.below(8);
  trial.b = random.percent(50) ? random.below(40) : -random.below(1U << random.between(2, 31));
  return trial;
}

ArrayRef<uint32_t> trialInput() { return input().words; }

Expected<Output> runTrial(Expected<std::unique_ptr<Executable>> executable, const Trial &trial) {
  if (!executable)
    return executable.takeError();
  Buffers buffers;
  uint32_t a = trial.a, b = trial.b;
  const LaunchArgument arguments[] = {argument(buffers.out), argument(input().words),
                                      argument(buffers.shared), argument(a), argument(b)};
  if (Error error = (*executable)->launch(trial.range, arguments).takeError())
    return std::move(error);
  Output output(std::begin(buffers.out), std::end(buffers.out));
  append_range(output, buffers.shared);
  return output;
}

Expected<Output> interpretTrial(const Function &kernel, const Trial &trial,
                                InterpreterOptions options) {
  options.blockLimit = 200'000;
  return runTrial(interpret(kernel, options), trial);
}

std::string checkOutput(const Output &expected, Expected<Output> actual) {
  if (!actual)
    return "failed: " + toString(actual.takeError());
  const auto [right, wrong] = std::ranges::mismatch(expected, *actual);
  if (right == expected.end())
    return "";
  const size_t index = right - expected.begin();
  return formatv("differs: {0}[{1}] is {2}, not {3}", index < outputWords ? "out" : "shared",
                 index % outputWords, *wrong, *right);
}

std::string checkClaims(const Function &kernel, const Trial &trial,
                        const UniformityOptions &analysis, InterpreterOptions interpreter,
                        Output *output) {
  UniformityClaims claims(analysis);
  interpreter.claims = &claims;
  Expected<Output> result = interpretTrial(kernel, trial, interpreter);
  if (result) {
    if (output)
      *output = std::move(*result);
    return "";
  }
  const std::string error = toString(result.takeError());
  return formatv("{0}: {1}\nsubgroup size {2} ({3}), local size {4}, refine {5}, header choice {6}",
                 StringRef(error).contains("refuted claim") ? "refuted" : "invalid", error,
                 interpreter.subgroupSize, analysis.subgroupSize ? "known" : "unknown",
                 analysis.localSize ? "known" : "unknown", analysis.refine,
                 interpreter.headerChoice);
}

std::string checkOnDevice(const Function &kernel, const Trial &trial, unsigned subgroupSize,
                          Loader load) {
  Expected<Output> expected = interpretTrial(kernel, trial, {.subgroupSize = subgroupSize});
  if (!expected)
    return "invalid: " + toString(expected.takeError());
  return inChildProcess([&] { return checkOutput(*expected, runTrial(load(), trial)); });
}

Expected<std::unique_ptr<Executable>> loadAtWidth(const Function &kernel, unsigned width,
                                                  std::optional<uint64_t> planSeed) {
  CpuOptions options;
  options.width = options.subgroupSize = width;
  options.threads = 1;
  options.passes.verifyEach = true;
  if (planSeed)
    options.adjustPlan = [random = Random(*planSeed)](cpu::Plan &plan,
                                                      const cpu::KernelTraits &traits,
                                                      const cpu::LaunchOutline &launch) mutable {
      shufflePlan(random, plan, traits, launch);
    };
  return loadOnCpu(kernel, options);
}

std::string checkOnCpu(const Function &kernel, const Trial &trial, unsigned width) {
  const std::string failure =
      checkOnDevice(kernel, trial, width, [&] { return loadAtWidth(kernel, width); });
  return failure.empty() ? "" : formatv("{0}\nwidth and subgroup size {1}", failure, width).str();
}

} // namespace lanewise::test
