// The SIMD types of the monitor, which checks eight lanes or cells at once.
#pragma once

#include <cstdint>
#include <cstring>

/// Compiles a function for each instruction set, since the library itself is built for the oldest.
/// Vectors are passed by reference, because these sets pass them by value in different ways.
/// Clang 22 may fail to emit an inline constructor that only such a function reaches.
#ifdef __x86_64__
#define LANEWISE_FOR_EACH_ISA [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define LANEWISE_FOR_EACH_ISA
#endif

namespace lanewise::monitor {

template <unsigned Width> using WordsOf = uint64_t __attribute__((ext_vector_type(Width)));
/// The result of comparing words: each is all ones or zero.
template <unsigned Width> using TruthsOf = int64_t __attribute__((ext_vector_type(Width)));

constexpr unsigned wordsInVector = 8;
/// It may lie at any word, and alias others.
using Words [[gnu::aligned(8), gnu::may_alias]] = uint64_t __attribute__((ext_vector_type(8)));

[[gnu::always_inline]] inline Words &vectorAt(uint64_t *words) {
  return *reinterpret_cast<Words *>(words);
}
[[gnu::always_inline]] inline const Words &vectorAt(const uint64_t *words) {
  return *reinterpret_cast<const Words *>(words);
}

template <unsigned Width = wordsInVector>
[[gnu::always_inline]] inline uint64_t bitsOf(const TruthsOf<Width> &truths) {
  using Bits = bool __attribute__((ext_vector_type(Width)));
  if constexpr (Width == 1)
    return truths[0] != 0;
  else
    return __builtin_bit_cast(uint8_t, __builtin_convertvector(truths, Bits)) & ((1 << Width) - 1);
}

/// How a value of each lane relates to that of the lane before it. Each is a set of lanes.
struct Steps {
  uint64_t same, next;
};

/// `next` has the lanes whose value is `step` more. The word before `values` must be readable.
[[gnu::always_inline]] inline Steps stepsOf(const uint64_t *values, unsigned lanes, uint64_t step) {
  Steps steps{0, 0};
  for (unsigned first = 0; first < lanes; first += wordsInVector) {
    const Words difference = vectorAt(values + first) - vectorAt(values + first - 1);
    steps.same |= bitsOf(difference == 0) << first;
    steps.next |= bitsOf(difference == step) << first;
  }
  return steps;
}

/// Adjacent active lanes whose values are all the same, or step evenly.
struct LaneRun {
  unsigned first, count;
  bool isUniform;
};

/// Removes the first run from the lanes, and returns it.
[[gnu::always_inline]] inline LaneRun takeRun(uint64_t &lanes, const Steps &steps) {
  const unsigned first = __builtin_ctzll(lanes);
  const auto following = [&](uint64_t set) {
    return unsigned(__builtin_ctzll(~((set & lanes) >> first >> 1)));
  };
  const unsigned same = following(steps.same), more = same != 0 ? same : following(steps.next);
  lanes &= ~uint64_t(1) << (first + more);
  return {first, more + 1, same != 0};
}

} // namespace lanewise::monitor
