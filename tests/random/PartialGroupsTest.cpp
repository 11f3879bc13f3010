// Launches whose local size does not divide the global size. The CPU cuts them into boxes, and the
// interpreter, which is the oracle, shortens each group as it comes.
#include "compiler/Claims.h"
#include "exec/cpu/Load.h"
#include "random/Cases.h"

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

constexpr const char *queries[] = {"get_global_id({0})",
                                   "get_local_id({0})",
                                   "get_group_id({0})",
                                   "get_global_size({0})",
                                   "get_local_size({0})",
                                   "get_enqueued_local_size({0})",
                                   "get_num_groups({0})",
                                   "get_global_offset({0})",
                                   "get_local_linear_id() + {0}",
                                   "get_work_dim() + {0}",
                                   "get_group_id({0}) * get_local_size({0}) + get_local_id({0})",
                                   "get_global_id({0}) / get_local_size({0})",
                                   "get_num_sub_groups() + {0}",
                                   "get_enqueued_num_sub_groups() + {0}",
                                   "get_sub_group_size() + {0}",
                                   "sub_group_reduce_add(hash + {0})",
                                   "work_group_scan_inclusive_add(hash + {0})",
                                   "work_group_reduce_max(hash + {0})"};

std::string randomSource(Random &random, const Size3 &local) {
  std::string text = random.percent(25) ? formatv("__attribute__((reqd_work_group_size({0}))) ",
                                                  make_range(local.begin(), local.end()))
                                              .str()
                                        : "";
  text += "kernel void k(global uint *out) {\n  uint hash = 1;\n";
  if (random.percent(30))
    text += formatv("  if (get_global_id(0) >= {0}) return;\n", random.below(40)).str() +
            "  hash += get_num_groups(0) + get_global_offset(1);\n";
  else
    for (uint64_t count = 1 + random.below(5); count != 0; --count) {
      const std::string dimension =
          random.percent(20) ? "get_work_dim() - 1" : utostr(random.below(4));
      text += "  hash = hash * 31 + " + formatv(random.pick(queries), dimension).str() + ";\n";
    }
  return text + "  out[get_global_linear_id()] += hash;\n}\n";
}

Expected<Output> run(Expected<std::unique_ptr<Executable>> executable, const NDRange &range) {
  if (!executable)
    return executable.takeError();
  Output out(volume(range.global));
  const LaunchArgument argument{
      {reinterpret_cast<std::byte *>(out.data()), out.size() * sizeof out[0]}};
  if (Error error = (*executable)->launch(range, argument).takeError())
    return std::move(error);
  return out;
}

TEST(RandomPartialGroups, RunOnTheCpuAndRefuteNoClaim) {
  forEachSeed(80, [](uint64_t seed) {
    Random random(seed);
    NDRange range{unsigned(1 + random.below(3)), {1, 1, 1}, Size3{1, 1, 1}};
    for (const unsigned axis : seq(range.dimensions)) {
      range.global[axis] = 1 + random.below(axis == 0 ? 50 : 6);
      (*range.local)[axis] = 1 + random.below(axis == 0 ? 24 : 4);
      range.offset[axis] = random.percent(50) ? random.below(9) : 0;
    }
    const std::string source = randomSource(random, *range.local);
    const std::string failure = withOpenCLKernel(source, [&](Function &kernel) -> std::string {
      UniformityClaims claims({.subgroupSize = defaultSubgroupSize});
      Expected<Output> expected = run(interpret(kernel, {.claims = &claims}), range);
      if (!expected)
        return toString(expected.takeError());
      Expected<Output> actual = run(loadOnCpu(kernel, {}), range);
      if (!actual)
        return toString(actual.takeError());
      return *expected == *actual ? "" : "the results differ";
    });
    return failure.empty() ? failure : failure + "\n" + source;
  });
}

} // namespace
