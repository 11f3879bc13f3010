// Seeded choices that are the same with every standard library.
#pragma once

#include <initializer_list>
#include <random>

namespace lanewise::test {

class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  unsigned below(uint64_t bound) { return engine() % bound; }
  /// Both ends are included.
  unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }

  template <typename Range> auto pick(const Range &range) {
    return *(std::begin(range) + below(std::size(range)));
  }
  template <typename T> T pick(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

private:
  std::mt19937_64 engine;
};

} // namespace lanewise::test
