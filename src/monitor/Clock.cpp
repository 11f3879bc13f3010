#include "monitor/Clock.h"

#include <bit>

namespace lanewise::monitor {

Clock::Clock(uint64_t key, uint64_t time) : root(new Node) {
  root->prefix = key;
  root->time = time;
}

Clock::Clock(uint64_t prefix, uint64_t bit, Clock zero, Clock one) : root(new Node) {
  root->prefix = prefix & ~(bit | (bit - 1));
  root->bit = bit;
  root->zero = std::move(zero);
  root->one = std::move(one);
}

uint64_t Clock::at(uint64_t key) const {
  const Node *node = root.get();
  while (node && node->bit != 0)
    node = (key & node->bit ? node->one : node->zero).root.get();
  return node && node->prefix == key ? node->time : 0;
}

/// Returns an operand itself wherever that already is the result, which keeps the trees shared.
Clock Clock::join(const Clock &left, const Clock &right) {
  if (!left || !right || left.isSameAs(right))
    return left ? left : right;
  if (left.root->bit < right.root->bit)
    return join(right, left);
  const Node &upper = *left.root, &lower = *right.root;
  if (upper.bit == 0 && upper.prefix == lower.prefix)
    return upper.time >= lower.time ? left : right;
  if (upper.bit == 0 || !upper.covers(lower.prefix)) {
    const uint64_t bit = std::bit_floor(upper.prefix ^ lower.prefix);
    return upper.prefix & bit ? Clock(upper.prefix, bit, right, left)
                              : Clock(upper.prefix, bit, left, right);
  }
  const bool isLevel = upper.bit == lower.bit, isOne = (lower.prefix & upper.bit) != 0;
  Clock zero = join(upper.zero, isLevel ? lower.zero : isOne ? Clock() : right);
  Clock one = join(upper.one, isLevel ? lower.one : isOne ? right : Clock());
  if (zero.isSameAs(upper.zero) && one.isSameAs(upper.one))
    return left;
  if (isLevel && zero.isSameAs(lower.zero) && one.isSameAs(lower.one))
    return right;
  return {upper.prefix, upper.bit, std::move(zero), std::move(one)};
}

} // namespace lanewise::monitor
