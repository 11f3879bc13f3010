#include "exec/interp/Requests.h"

#include <set>

using namespace llvm;

namespace lanewise::interp {
namespace {

constexpr uint64_t sectorBytes = 32, wordBytes = 4, banks = 32;

/// The aligned blocks of memory that the lanes touch in the request with that index.
std::set<uint64_t> blocksOf(ArrayRef<Access> lanes, uint64_t request, uint64_t blockBytes) {
  std::set<uint64_t> blocks;
  for (const Access &lane : lanes) {
    const uint64_t end = std::min(lane.size, (request + 1) * lane.unit);
    for (uint64_t offset = request * lane.unit; offset < end; ++offset)
      blocks.insert((lane.address + offset) / blockBytes);
  }
  return blocks;
}

uint64_t wavefrontsOf(const std::set<uint64_t> &words) {
  std::array<uint64_t, banks> inBank = {};
  for (const uint64_t word : words)
    ++inBank[word % banks];
  return *max_element(inBank);
}

} // namespace

void countRequests(ArrayRef<Access> lanes, AddressSpace space, LineCounts &line) {
  for (uint64_t request = 0;; ++request) {
    const std::set<uint64_t> blocks =
        blocksOf(lanes, request, space == LocalSpace ? wordBytes : sectorBytes);
    if (blocks.empty())
      return;
    AccessCounts &counts = line.accesses[{lanes.front().kind, space}];
    ++counts.requests;
    if (space == LocalSpace)
      counts.wavefronts += wavefrontsOf(blocks);
    else
      counts.sectors += blocks.size();
  }
}

} // namespace lanewise::interp
