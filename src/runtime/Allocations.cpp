#include "runtime/Allocations.h"

#include "runtime/Fork.h"

#include <map>
#include <sys/mman.h>

using namespace llvm;

namespace lanewise::allocations {
namespace {

struct Registry {
  ForkSafeMutex mutex;
  /// In descending order, so that `lower_bound` finds the last start up to an address.
  std::map<const void *, Allocation, std::greater<>> byStart;

  const Allocation *holderOf(const void *address) const {
    const auto found = byStart.lower_bound(address);
    return found != byStart.end() && std::less<const void *>()(address, found->second.bytes.end())
               ? &found->second
               : nullptr;
  }
};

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
  if (remove(start))
    std::free(start);
}

void add(Allocation allocation) {
  const void *start = allocation.bytes.data();
  const std::scoped_lock lock(registry().mutex);
  registry().byStart.emplace(start, std::move(allocation));
}

bool remove(const void *start) {
  const std::scoped_lock lock(registry().mutex);
  return registry().byStart.erase(start) != 0;
}

std::optional<Allocation> find(const void *address) {
  const std::scoped_lock lock(registry().mutex);
  const Allocation *holder = registry().holderOf(address);
  return holder ? std::optional(*holder) : std::nullopt;
}

LaunchArgument argumentAt(const void *address) {
  const std::scoped_lock lock(registry().mutex);
  const Allocation *holder = registry().holderOf(address);
  constexpr size_t addressSpace = size_t(1) << 57;
  LaunchArgument argument{holder ? holder->bytes
                                 : MutableArrayRef<std::byte>(nullptr, address ? addressSpace : 0)};
  argument.offset = reinterpret_cast<uintptr_t>(address) - argument.address();
  return argument;
}

} // namespace lanewise::allocations
