#include "runtime/UnsetBytes.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/MemAlloc.h>

#include <algorithm>

using namespace llvm;

namespace lanewise {
namespace {

/// Calls `visit(index, mask)` for each word that has bits of the range, until it returns true.
bool anyWord(uint64_t begin, uint64_t end, const auto &visit) {
  for (; begin < end; begin = (begin | 63) + 1)
    if (visit(begin / 64, maskTrailingOnes<uint64_t>(std::min<uint64_t>(end - begin, 64))
                              << begin % 64))
      return true;
  return false;
}

} // namespace

UnsetBytes::UnsetBytes(uint64_t size, bool isShared)
    : bytes(size), isShared(isShared),
      words(static_cast<uint64_t *>(safe_calloc(size / 64 + 2, sizeof(uint64_t))), std::free) {}

void UnsetBytes::unsetAll() {
  std::fill_n(words.get(), divideCeil(bytes, 64), 0);
  setBefore = 0;
}

void UnsetBytes::set(uint64_t offset, uint64_t size) {
  // A copy from the host usually fills the memory from its start.
  constexpr uint64_t longRange = 4096;
  if (const uint64_t known = setBefore.load(std::memory_order_relaxed);
      isShared && size >= longRange && offset <= known) {
    for (uint64_t old = known; old < offset + size;)
      setBefore.compare_exchange_weak(old, offset + size);
    return;
  }
  anyWord(offset, offset + size, [&](uint64_t index, uint64_t mask) {
    if (!isShared)
      words[index] |= mask;
    else if (mask == UINT64_MAX)
      __atomic_store_n(&words[index], mask, __ATOMIC_RELAXED);
    else if ((~wordAt(index) & mask) != 0)
      __atomic_fetch_or(&words[index], mask, __ATOMIC_RELAXED);
    return false;
  });
}

void UnsetBytes::setLike(uint64_t offset, const UnsetBytes &source, uint64_t sourceOffset,
                         uint64_t size) {
  if (!source.anyUnset(sourceOffset, size))
    return set(offset, size);
  constexpr uint64_t step = 32;
  for (uint64_t done = 0; done < size; done += step) {
    const unsigned count = std::min(step, size - done);
    uint64_t rest = ~source.unsetAt(sourceOffset + done, count) & maskTrailingOnes<uint32_t>(count);
    while (rest != 0) {
      const unsigned first = countr_zero(rest), length = countr_one(rest >> first);
      set(offset + done + first, length);
      rest &= ~uint64_t(0) << (first + length);
    }
  }
}

void UnsetBytes::unset(uint64_t offset, uint32_t mask) {
  if (!isShared && mask != 0)
    setBefore = std::min<uint64_t>(setBefore, offset);
  for (; mask != 0; mask &= mask - 1) {
    const uint64_t byte = offset + countr_zero(mask);
    __atomic_fetch_and(&words[byte / 64], ~(uint64_t(1) << byte % 64), __ATOMIC_RELAXED);
  }
}

uint32_t UnsetBytes::unsetAt(uint64_t offset, unsigned size) const {
  uint64_t bits = wordAt(offset / 64) >> offset % 64;
  if (offset % 64 + size > 64)
    bits |= wordAt(offset / 64 + 1) << (64 - offset % 64);
  if (const uint64_t known = setBefore.load(std::memory_order_relaxed); known > offset)
    bits |= maskTrailingOnes<uint64_t>(std::min<uint64_t>(known - offset, size));
  return ~bits & maskTrailingOnes<uint32_t>(size);
}

bool UnsetBytes::anyUnset(uint64_t offset, uint64_t size) const {
  return anyWord(std::max(offset, setBefore.load(std::memory_order_relaxed)), offset + size,
                 [&](uint64_t index, uint64_t mask) { return (~wordAt(index) & mask) != 0; });
}

bool UnsetBytes::anyUnset() {
  uint64_t known = setBefore.load(std::memory_order_relaxed), first = bytes;
  anyWord(known, bytes, [&](uint64_t index, uint64_t mask) {
    const uint64_t unset = ~wordAt(index) & mask;
    first = unset != 0 ? index * 64 + countr_zero(unset) : first;
    return unset != 0;
  });
  if (!isShared)
    setBefore.store(first, std::memory_order_relaxed);
  else if (first != known)
    setBefore.compare_exchange_strong(known, first);
  return first != bytes;
}

} // namespace lanewise
