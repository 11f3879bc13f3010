#include "api/cuda/Heap.h"

#include "api/cuda/Device.h"
#include "runtime/Allocations.h"
#include "runtime/Fork.h"
#include "runtime/Resources.h"

#include <llvm/Support/Alignment.h>

#include <map>
#include <sys/mman.h>

using namespace llvm;

namespace lanewise::cuda::heap {
namespace {

constexpr size_t hugePage = 2 << 20;
/// Slots up to this size share a region. Each larger one has its own.
constexpr size_t largestSharingSlot = 256 << 10;
/// Arrays that start at the same offset in a page evict each other from the caches, so large
/// allocations take turns at this many offsets.
constexpr size_t offsets = 32, offsetStep = 9 * memoryAlignment;

/// A region of `bytes` lies in the middle of this much address space, and starts at a huge page:
///
///     | no access, over `bytes` | slack | region | slack | no access, over `bytes` |
size_t reservedFor(size_t bytes) { return 3 * bytes + 5 * hugePage; }

ForkSafeMutex mutex;
/// By their size, which is a power of two. Reusing them spares a program most page faults.
std::map<size_t, std::vector<std::byte *>> freeSlots;
/// The start of each region's address space.
DenseMap<std::byte *, void *> reservations;
size_t used = 0, keptInRegions = 0, largeAllocations = 0;

size_t slotFor(size_t bytes) { return std::max<size_t>(PowerOf2Ceil(bytes), memoryAlignment); }

std::byte *mapRegion(size_t bytes) {
  void *reserved = mmap(nullptr, reservedFor(bytes), PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED)
    return nullptr;
  auto *start = reinterpret_cast<std::byte *>(
      alignTo(reinterpret_cast<uintptr_t>(reserved) + bytes + 2 * hugePage, hugePage));
  constexpr size_t slack = hugePage / 2;
  if (mprotect(start - slack, bytes + 2 * slack, PROT_READ | PROT_WRITE) != 0) {
    munmap(reserved, reservedFor(bytes));
    return nullptr;
  }
  if (bytes > hugePage)
    madvise(start, bytes, MADV_HUGEPAGE);
  reservations[start] = reserved;
  allocations::reserve(reserved, reservedFor(bytes));
  return start;
}

void unmapRegion(std::byte *start, size_t bytes) {
  allocations::unreserve(reservations.lookup(start));
  munmap(reservations.lookup(start), reservedFor(bytes));
  reservations.erase(start);
}

void addSlots(size_t slot) {
  const bool shares = slot <= largestSharingSlot;
  const size_t bytes = shares ? hugePage : slot;
  std::byte *region = mapRegion(bytes);
  if (!region)
    return;
  keptInRegions += shares ? 0 : slot;
  for (size_t offset = 0; offset + slot <= bytes; offset += 2 * slot + memoryAlignment)
    freeSlots[slot].push_back(region + offset);
}

} // namespace

std::byte *allocate(size_t bytes) {
  const std::scoped_lock lock(mutex);
  if (bytes > usableMemory() - used)
    return nullptr;
  const size_t slot = slotFor(bytes);
  std::vector<std::byte *> &slots = freeSlots[slot];
  if (slots.empty())
    addSlots(slot);
  if (slots.empty())
    return nullptr;
  std::byte *start = slots.back();
  slots.pop_back();
  used += bytes;
  if (slot <= largestSharingSlot)
    return start;
  keptInRegions -= slot;
  return start + largeAllocations++ % offsets * offsetStep;
}

void release(std::byte *start, size_t bytes) {
  const std::scoped_lock lock(mutex);
  used -= bytes;
  const size_t slot = slotFor(bytes);
  if (slot > largestSharingSlot) {
    start -= reinterpret_cast<uintptr_t>(start) % hugePage;
    if (keptInRegions + slot > std::min<size_t>(usableMemory() / 16, 1 << 30))
      return unmapRegion(start, slot);
    keptInRegions += slot;
  }
  freeSlots[slot].push_back(start);
}

size_t usedBytes() {
  const std::scoped_lock lock(mutex);
  return used;
}

void trim() {
  const std::scoped_lock lock(mutex);
  for (auto &[slot, starts] :
       make_range(freeSlots.upper_bound(largestSharingSlot), freeSlots.end()))
    for (std::byte *start : std::exchange(starts, {}))
      unmapRegion(start, slot);
  keptInRegions = 0;
}

} // namespace lanewise::cuda::heap
