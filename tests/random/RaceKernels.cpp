#include "random/RaceKernels.h"

#include "compiler/Load.h"
#include "random/race/Patterns.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::test {
namespace {

constexpr unsigned fewestAccesses = 10, mostAccesses = 25;

NDRange randomRange(Random &random) {
  static constexpr Size3 shapes[] = {{64, 1, 1}, {32, 1, 1}, {48, 1, 1}, {37, 1, 1}, {70, 1, 1},
                                     {96, 1, 1}, {19, 1, 1}, {5, 1, 1},  {16, 4, 1}, {8, 5, 1},
                                     {7, 7, 1},  {3, 11, 1}, {32, 2, 1}, {4, 3, 3}};
  NDRange range;
  range.local = range.global = random.pick(shapes);
  range.dimensions = range.global[2] > 1 ? 3 : range.global[1] > 1 ? 2 : 1;
  range.global[random.below(range.dimensions)] *= random.between(2, 3);
  if (range.dimensions > 1 && volume(range.global) < 100 && random.percent(50))
    range.global[random.below(range.dimensions)] *= 2;
  return range;
}

void addPatterns(race::Writer &writer) {
  using namespace race;
  const unsigned goal = writer.random.between(fewestAccesses, 16);
  while (writer.accesses < goal && !writer.hasExits)
    writer.random.pick({addPhases, addPhases, addPhases, addCounters, addRelay, addRelay,
                        addHandOff, addTicket, addLock})(writer);
}

} // namespace

RaceKernel::RaceKernel(uint64_t seed) {
  Random random(seed);
  // CUDA is picked less often, because its headers take a hundred times as long as a kernel.
  const bool isCuda = random.percent(30);
  language = isCuda ? Language::CUDA : Language::OpenCL;
  subgroupSize = isCuda ? warpSize : random.pick({4, 8, 16});
  range = randomRange(random);
  while (source.empty()) {
    race::Writer writer(random, isCuda, range, subgroupSize);
    addPatterns(writer);
    writer.finish();
    if (writer.accesses < fewestAccesses || writer.accesses > mostAccesses)
      continue;
    weakenedLine = seed % 2 != 0 ? writer.weaken() : 0;
    if (seed % 2 != 0 && weakenedLine == 0)
      continue;
    source = writer.text();
    bufferWords = writer.bufferWords();
  }
}

std::string RaceKernel::withKernel(function_ref<std::string(Function &)> check) const {
  SourceOptions options;
  options.path = language == Language::CUDA ? "race.cu" : "race.cl";
  if (language == Language::OpenCL)
    options.flags = {"-cl-std=CL3.0"};
  Expected<SourceModule> program = loadText(source, options, Form::KernelIR);
  if (!program)
    return "invalid: " + toString(program.takeError());
  return check(*kernelsOf(*program->module).front());
}

Error RaceKernel::launch(Expected<std::unique_ptr<Executable>> executable) const {
  if (!executable)
    return executable.takeError();
  struct alignas(bufferAlignment) Block {
    std::byte bytes[bufferAlignment];
  };
  std::vector<std::vector<Block>> buffers;
  std::vector<LaunchArgument> arguments;
  for (const size_t words : bufferWords) {
    Block *start = buffers.emplace_back(divideCeil(4 * words, sizeof(Block))).data();
    arguments.push_back({{reinterpret_cast<std::byte *>(start), 4 * words}});
  }
  return (*executable)->launch(range, arguments).takeError();
}

std::string RaceKernel::describe() const {
  const auto list = [&](const Size3 &size) {
    return make_range(size.begin(), size.begin() + range.dimensions);
  };
  std::string text =
      formatv("global {0:$[,]}, local {1:$[,]}, subgroup size {2}, words in g, f and out {3}\n",
              list(range.global), list(*range.local), subgroupSize, iterator_range(bufferWords));
  unsigned number = 0;
  for (const StringRef line : split(StringRef(source).rtrim(), '\n'))
    text += formatv("{0,3} {1}\n", ++number, line);
  return text;
}

} // namespace lanewise::test
