// Counts the findings of the work-groups that one observer sees, and names their work-items.
#pragma once

#include "monitor/Observer.h"

namespace lanewise::monitor {

class Findings {
public:
  explicit Findings(const LaunchDescription &launch) : launch(launch), groups(launch.groups()) {}

  /// Returns the work-group's linear id.
  uint64_t start(const Size3 &id);

  /// `item` is in the current work-group. `describe` is called only for a first occurrence.
  void add(const RecordKey &key, uint32_t item,
           llvm::function_ref<void(Record &)> describe = nullptr);
  WorkItem workItem(uint32_t item) const { return workItem(group, item); }
  WorkItem workItem(uint64_t of, uint32_t item) const;

  /// Adds the counts to the journal.
  void flush();

private:
  struct Count {
    uint64_t counter = 0, occurrences = 0;
  };

  const LaunchDescription &launch;
  const Size3 groups;
  uint64_t group = 0;
  llvm::DenseMap<std::tuple<unsigned, uint32_t, uint32_t>, Count> counts;
};

} // namespace lanewise::monitor
