// MRG32k3a (L'Ecuyer, "Good Parameters and Implementations for Combined Multiple Recursive Random
// Number Generators", 1999): the difference of two linear recurrences of order 3.
#pragma once

typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateMRG32k3a_t;

namespace __lanewise_random {

/// x[n + 3] = (a0 x[n] + a1 x[n + 1] + a2 x[n + 2]) mod m. As with XORWOW, a jump by n is x^n
/// modulo the characteristic polynomial.
template <long long m, long long a0, long long a1, long long a2> struct Recurrence {
  struct Polynomial {
    unsigned c0, c1, c2;
  };

  __LW_BOTH unsigned reduce(long long x) { return x % m + (x % m < 0 ? m : 0); }
  __LW_BOTH long long times(unsigned x, unsigned y) { return (unsigned long long)x * y % m; }

  __LW_BOTH unsigned step(unsigned *x) {
    const unsigned next = reduce(a0 * x[0] + a1 * x[1] + a2 * x[2]);
    x[0] = x[1];
    x[1] = x[2];
    return x[2] = next;
  }

  /// p x + factor q
  __LW_BOTH Polynomial hornerStep(Polynomial p, unsigned factor, Polynomial q) {
    return {reduce(a0 * p.c2 + times(factor, q.c0)), reduce(p.c0 + a1 * p.c2 + times(factor, q.c1)),
            reduce(p.c1 + a2 * p.c2 + times(factor, q.c2))};
  }

  __LW_BOTH Polynomial multiply(Polynomial p, Polynomial q) {
    return hornerStep(hornerStep(hornerStep({}, p.c2, q), p.c1, q), p.c0, q);
  }

  /// Takes count 2^shift steps.
  __LW_BOTH void jump(unsigned *x, unsigned long long count, int shift) {
    if (count == 0)
      return;
    Polynomial base = {0, 1, 0}, power = {1, 0, 0};
    for (; shift > 0; --shift)
      base = multiply(base, base);
    for (; count != 0; count /= 2, base = multiply(base, base))
      if (count % 2 != 0)
        power = multiply(power, base);
    unsigned old[3] = {x[0], x[1], x[2]};
    for (int index = 0; index < 3; ++index, step(old))
      x[index] =
          reduce(times(power.c0, old[0]) + times(power.c1, old[1]) + times(power.c2, old[2]));
  }
};

constexpr long long firstModulus = 4294967087;
using FirstRecurrence = Recurrence<firstModulus, -810728, 1403580, 0>;
using SecondRecurrence = Recurrence<4294944443, -1370589, 0, 527612>;

__LW_BOTH void jump(curandStateMRG32k3a_t *state, unsigned long long count, int shift) {
  FirstRecurrence::jump(state->s1, count, shift);
  SecondRecurrence::jump(state->s2, count, shift);
}

} // namespace __lanewise_random

/// A whole number from 1 to the first modulus.
__LW_BOTH double curand_MRG32k3a(curandStateMRG32k3a_t *state) {
  using namespace __lanewise_random;
  const double difference =
      (double)FirstRecurrence::step(state->s1) - SecondRecurrence::step(state->s2);
  return difference > 0 ? difference : difference + firstModulus;
}

__LW_BOTH unsigned curand(curandStateMRG32k3a_t *state) {
  return (unsigned)(curand_MRG32k3a(state) * 1.000000048662);
}

__LW_BOTH void skipahead(unsigned long long count, curandStateMRG32k3a_t *state) {
  __lanewise_random::jump(state, count, 0);
}

__LW_BOTH void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a_t *state) {
  __lanewise_random::jump(state, count, 76);
}

__LW_BOTH void skipahead_sequence(unsigned long long count, curandStateMRG32k3a_t *state) {
  __lanewise_random::jump(state, count, 127);
}

__LW_BOTH void curand_init(unsigned long long seed, unsigned long long subsequence,
                           unsigned long long offset, curandStateMRG32k3a_t *state) {
  using namespace __lanewise_random;
  const unsigned low = seed == 0 ? 1 : (unsigned)seed ^ 0x55555555U;
  const unsigned high = seed == 0 ? 1 : (unsigned)(seed >> 32) ^ 0xaaaaaaaaU;
  *state = {};
  for (int index = 0; index < 3; ++index) {
    state->s1[index] = FirstRecurrence::times(12345, index == 1 ? high : low);
    state->s2[index] = SecondRecurrence::times(12345, index == 1 ? low : high);
  }
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}
