// Checks the memory accesses of one work-group: their bounds, their races, and their unset bytes.
#pragma once

#include "monitor/Findings.h"
#include "monitor/Objects.h"
#include "monitor/Races.h"
#include "monitor/Vectors.h"

namespace lanewise::monitor {

/// The latest way in which a work-item has got an unset value: by a read, or by a shuffle.
struct UnsetRead {
  uint32_t site = none;
  const Object *object = nullptr;
  uint64_t offset = 0;
  uint32_t mask = 0, lane = 0;
};

class AccessChecker {
public:
  AccessChecker(const LaunchObjects &objects, LaunchShadow &shadow, const Ordering &ordering,
                Findings &findings)
      : objects(objects), plan(shadow.plan), localBytes(objects.localBytes),
        timeLimit(shadow.layout.timeLimit), ordering(ordering), findings(findings),
        races(shadow, ordering) {}

  Objects objects;

  void start(uint64_t group, uint32_t items);
  /// Writes the results to the channel.
  probe::Reply check(uint32_t site, uint32_t subgroup, uint64_t lanes, const Operands &operands,
                     probe::Channel &channel);

  void noteUnset(uint32_t item, const UnsetRead &read);
  void reportUnsetUse(uint32_t site, uint32_t item);

private:
  struct Call;

  void checkInObject(Call &call, const Object &object, uint64_t lanes);
  void checkStray(Call &call, const Object &object, unsigned lane);
  /// For lanes that are in bounds, once `bias` is added to their offsets.
  void checkValid(Call &call, const Object &object, uint64_t bias, uint64_t lanes,
                  const Steps &steps);
  void findRaces(const Call &call, const Object &object, uint64_t bias, uint64_t lanes,
                 const Steps &steps);
  void trackUnset(Call &call, const Object &object, uint64_t offset, LaneRun run);

  const probe::Plan &plan;
  const uint64_t localBytes, timeLimit;
  const Ordering &ordering;
  Findings &findings;
  RaceFinder races;
  uint64_t group = 0;
  uint32_t items = 0;
  /// Empty until a work-item has one.
  std::vector<UnsetRead> unsetReads;
};

} // namespace lanewise::monitor
