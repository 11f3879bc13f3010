// Which bytes of a piece of memory have never been given a value.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace lanewise {

/// It has a bit for each byte, and all start unset. A range must lie within the memory.
class UnsetBytes {
public:
  /// With `isShared`, any number of threads may use it at once.
  UnsetBytes(uint64_t size, bool isShared);

  void unsetAll();
  void set(uint64_t offset, uint64_t size);
  /// Sets the bytes whose counterparts in `source` are set.
  void setLike(uint64_t offset, const UnsetBytes &source, uint64_t sourceOffset, uint64_t size);
  /// Bit n of a mask stands for the byte at `offset + n`.
  void unset(uint64_t offset, uint32_t mask);
  uint32_t unsetAt(uint64_t offset, unsigned size) const;
  bool anyUnset(uint64_t offset, uint64_t size) const;
  /// Takes constant time on average, as long as nothing is unset again.
  bool anyUnset();

private:
  uint64_t wordAt(uint64_t index) const { return __atomic_load_n(&words[index], __ATOMIC_RELAXED); }

  const uint64_t bytes;
  const bool isShared;
  /// A bit is 1 if its byte is set, so the pages of a large bitmap cost nothing until they are
  /// used.
  std::unique_ptr<uint64_t[], decltype(&std::free)> words;
  /// All bytes before this are set, whatever their bits say.
  std::atomic<uint64_t> setBefore = 0;
};

} // namespace lanewise
