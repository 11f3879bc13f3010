#include "exec/interp/Polls.h"

#include <llvm/ADT/Hashing.h>

namespace lanewise::interp {
namespace {

/// A loop that is written for lockstep may let all other lanes take a lock first, and must not be
/// interrupted meanwhile.
constexpr unsigned mostRepeats = 64;
/// A loop that waits may also read something new in each iteration, such as a count of its tries.
constexpr unsigned mostReads = 1 << 16;

} // namespace

void PollHistory::note(unsigned lane, uint64_t address, const llvm::APInt &value) {
  const size_t hash = hash_value(value);
  unsigned &count = repeats[lane];
  count = std::exchange(seen[{lane, address}], hash) == hash ? count + 1 : 0;
  isStale |= count >= mostRepeats;
  ++reads;
}

bool PollHistory::endsTurn() {
  if (!isStale && reads < mostReads)
    return false;
  if (reads >= mostReads) {
    seen.clear();
    reads = 0;
  }
  isStale = false;
  return true;
}

} // namespace lanewise::interp
