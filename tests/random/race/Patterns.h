// The patterns that a racy kernel is made of. Each is free of races, and has its own memory.
//
// All work-items run the patterns in the same order. So nothing that one pattern does can order
// two accesses of another, and each pattern alone decides which of its lines race once it has been
// weakened.
#pragma once

#include "random/race/Writer.h"

namespace lanewise::test::race {

/// Work-items own chunks of an array, and pass them on or share them for reading at barriers.
void addPhases(Writer &writer);
/// Relaxed atomics on a few words, which may then be read after a barrier.
void addCounters(Writer &writer);
/// Each work-group waits for the one before it, and takes over its data.
void addRelay(Writer &writer);
/// Some work-items pass data to others of their work-group, through a flag.
void addHandOff(Writer &writer);
/// Whoever draws the last ticket reads what all the others have written.
void addTicket(Writer &writer);
/// Some work-items of a work-group update data under a lock.
void addLock(Writer &writer);

} // namespace lanewise::test::race
