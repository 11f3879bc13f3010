#include "runtime/Allocations.h"

#include "runtime/Fork.h"
#include "runtime/History.h"
#include "runtime/Resources.h"
#include "runtime/Watch.h"

#include <deque>
#include <map>
#include <sys/mman.h>

using namespace llvm;

namespace lanewise::allocations {
namespace {

/// In descending order, so that `lower_bound` finds the last start up to an address.
using ByStart = std::map<const void *, Allocation, std::greater<>>;

const Allocation *holderOf(const ByStart &all, const void *address) {
  const auto found = all.lower_bound(address);
  return found != all.end() && std::less<const void *>()(address, found->second.bytes.end())
             ? &found->second
             : nullptr;
}

struct Registry {
  ForkSafeMutex mutex;
  ByStart live, freed, reserved;
  /// The starts of `freed` from the oldest, each with what frees its memory, and their total size.
  std::deque<std::pair<const void *, std::function<void()>>> quarantine;
  uint64_t quarantinedBytes = 0;
};

bool isSanitized() { return Watch::ofProcess().tool == probe::Tool::Sanitizer; }

/// A part of an allocation whose unset bytes are known.
struct TrackedRange {
  std::shared_ptr<History> history;
  size_t offset, size;
};

/// The range ends with the allocation at the latest.
std::optional<TrackedRange> trackedRange(const void *start, size_t size) {
  const std::optional<Allocation> holder = isSanitized() ? allocations::find(start) : std::nullopt;
  if (!holder || !holder->history || !holder->history->unset)
    return std::nullopt;
  const size_t offset = static_cast<const std::byte *>(start) - holder->bytes.data();
  return TrackedRange{holder->history, offset, std::min(size, holder->bytes.size() - offset)};
}

/// Never destroyed: the host may release memory from its own static destructors.
Registry &registry() {
  static Registry &instance = *new Registry;
  return instance;
}

} // namespace

std::byte *allocate(size_t size, Allocation::Kind kind, StringRef origin, const void *owner,
                    size_t alignment) {
  alignment = std::max(alignment, bufferAlignment);
  auto *bytes = static_cast<std::byte *>(std::aligned_alloc(alignment, alignTo(size, alignment)));
  if (!bytes)
    return nullptr;
  // Huge pages spare a large buffer most of its page faults and TLB misses.
  constexpr Align hugePage = Align::Constant<2 << 20>();
  if (size >= 2 * hugePage.value()) {
    const size_t head = offsetToAlignedAddr(bytes, hugePage);
    madvise(bytes + head, alignDown(size - head, hugePage.value()), MADV_HUGEPAGE);
  }
  add({{bytes, size}, kind, origin.str(), owner});
  return bytes;
}

void release(void *start) {
  retire(start, [start] { std::free(start); });
}

void retire(const void *start, std::function<void()> free) {
  constexpr size_t mostQuarantined = 1 << 16;
  Registry &all = registry();
  SmallVector<std::function<void()>, 1> due;
  std::unique_lock lock(all.mutex);
  auto entry = all.live.extract(start);
  if (!entry)
    return;
  if (History *history = entry.mapped().history.get()) {
    if (entry.mapped().kind != Allocation::Heap)
      history->freedAt = CallChain::current();
    history->isFreed = true;
    all.quarantinedBytes += entry.mapped().bytes.size();
    all.freed.insert(std::move(entry));
    all.quarantine.emplace_back(start, std::move(free));
  } else {
    due.push_back(std::move(free));
  }
  while (all.quarantine.size() > 1 &&
         (all.quarantine.size() > mostQuarantined || all.quarantinedBytes > usableMemory() / 16)) {
    all.quarantinedBytes -= all.freed.extract(all.quarantine.front().first).mapped().bytes.size();
    due.push_back(std::move(all.quarantine.front().second));
    all.quarantine.pop_front();
  }
  lock.unlock();
  for (const std::function<void()> &each : due)
    each();
}

void add(Allocation allocation, bool keepsHistory) {
  if (keepsHistory || (isSanitized() && allocation.kind != Allocation::Variable)) {
    allocation.history = std::make_shared<History>();
    if (allocation.kind != Allocation::Heap)
      allocation.history->allocatedAt = CallChain::current();
    if (allocation.kind == Allocation::Buffer || allocation.kind == Allocation::Heap)
      allocation.history->unset.emplace(allocation.bytes.size(), /*isShared=*/true);
  }
  const void *start = allocation.bytes.data();
  const std::scoped_lock lock(registry().mutex);
  registry().live.emplace(start, std::move(allocation));
}

bool remove(const void *start) {
  const std::scoped_lock lock(registry().mutex);
  return registry().live.erase(start) != 0;
}

std::optional<Allocation> find(const void *address) {
  const std::scoped_lock lock(registry().mutex);
  const Allocation *holder = holderOf(registry().live, address);
  return holder ? std::optional(*holder) : std::nullopt;
}

std::optional<Allocation> findLiveOrFreed(const void *address) {
  const std::scoped_lock lock(registry().mutex);
  for (const ByStart *all : {&registry().live, &registry().freed})
    if (const Allocation *holder = holderOf(*all, address))
      return *holder;
  return std::nullopt;
}

void markSet(const void *start, size_t size) {
  if (const std::optional<TrackedRange> range = trackedRange(start, size))
    range->history->unset->set(range->offset, range->size);
}

void markCopied(const void *target, const void *source, size_t size) {
  const std::optional<TrackedRange> from = trackedRange(source, size);
  if (!from)
    return markSet(target, size);
  if (const std::optional<TrackedRange> to = trackedRange(target, from->size))
    to->history->unset->setLike(to->offset, *from->history->unset, from->offset, to->size);
}

void markAllSet() {
  if (!isSanitized())
    return;
  const std::scoped_lock lock(registry().mutex);
  for (const auto &[start, allocation] : registry().live)
    if (allocation.history && allocation.history->unset)
      allocation.history->unset->set(0, allocation.bytes.size());
}

void reserve(const void *start, size_t size) {
  const std::scoped_lock lock(registry().mutex);
  registry().reserved[start].bytes = {static_cast<std::byte *>(const_cast<void *>(start)), size};
}

void unreserve(const void *start) {
  const std::scoped_lock lock(registry().mutex);
  registry().reserved.erase(start);
}

bool isReserved(const void *address) {
  const std::scoped_lock lock(registry().mutex);
  return holderOf(registry().reserved, address) != nullptr;
}

LaunchArgument argumentAt(const void *address) {
  const std::scoped_lock lock(registry().mutex);
  const Allocation *holder = holderOf(registry().live, address);
  constexpr size_t addressSpace = size_t(1) << 57;
  LaunchArgument argument{holder ? holder->bytes
                                 : MutableArrayRef<std::byte>(nullptr, address ? addressSpace : 0)};
  argument.offset = reinterpret_cast<uintptr_t>(address) - argument.address();
  return argument;
}

} // namespace lanewise::allocations
