// A vector clock that is sparse and persistent.
//
// A launch may have millions of work-items, of which each knows about few others, or about nearly
// the same ones as its neighbour. So clocks share their parts, as the Patricia trees of Okasaki and
// Gill (Fast Mergeable Integer Maps, 1998), and a join takes time only for what differs.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <cstdint>

namespace lanewise::monitor {

/// Clocks that share parts must stay on one thread.
class Clock {
public:
  Clock() = default;
  Clock(uint64_t key, uint64_t time);

  /// Zero for a key that it does not have.
  uint64_t at(uint64_t key) const;
  /// Takes the later time for each key.
  Clock &operator|=(const Clock &other) { return *this = join(*this, other); }
  explicit operator bool() const { return root != nullptr; }
  /// Whether both are the very same tree, which equal clocks need not be.
  bool isSameAs(const Clock &other) const { return root == other.root; }

private:
  struct Node;

  Clock(uint64_t prefix, uint64_t bit, Clock zero, Clock one);
  static Clock join(const Clock &left, const Clock &right);

  llvm::IntrusiveRefCntPtr<Node> root;
};

/// A leaf has no `bit`. A branch has the keys that start with `prefix`, and tells them apart by it.
struct Clock::Node : llvm::RefCountedBase<Node> {
  uint64_t prefix = 0, bit = 0, time = 0;
  Clock zero, one;

  bool covers(uint64_t key) const { return (key & ~(bit | (bit - 1))) == prefix; }
};

} // namespace lanewise::monitor
