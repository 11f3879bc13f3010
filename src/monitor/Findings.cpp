#include "monitor/Findings.h"

using namespace llvm;

namespace lanewise::monitor {
namespace {

Size3 idOf(uint64_t linear, const Size3 &size) {
  return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

} // namespace

uint64_t Findings::start(const Size3 &id) {
  return group = (id[2] * groups[1] + id[1]) * groups[0] + id[0];
}

WorkItem Findings::workItem(uint64_t of, uint32_t item) const {
  const NDRange &range = launch.range;
  WorkItem result{.group = idOf(of, groups), .subgroup = item / launch.plan.subgroupSize};
  Size3 size = *range.local;
  for (const unsigned axis : seq(3U)) {
    result.global[axis] = result.group[axis] * size[axis];
    size[axis] = std::min(size[axis], range.global[axis] - result.global[axis]);
  }
  result.local = idOf(item, size);
  for (const unsigned axis : seq(3U))
    result.global[axis] += range.offset[axis] + result.local[axis];
  return result;
}

void Findings::add(const RecordKey &key, uint32_t item, function_ref<void(Record &)> describe) {
  Count &count = counts[{unsigned(key.violation), key.site, key.otherSite}];
  if (count.occurrences++ == 0)
    count.counter = launch.journal.counterFor(key, [&](Record &record) {
      record.item = workItem(item);
      record.dimensions = launch.range.dimensions;
      if (describe)
        describe(record);
    });
}

void Findings::flush() {
  for (const auto &[key, count] : counts)
    launch.journal.counter(count.counter) += count.occurrences;
  counts.clear();
}

} // namespace lanewise::monitor
