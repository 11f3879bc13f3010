// Marsaglia's xorwow ("Xorshift RNGs", 2003): a xorshift generator of 160 bits, plus a counter.
//
// A step of the xorshift part is a linear map T over GF(2). So T^n is g(T), where g is x^n modulo
// T's characteristic polynomial, and any jump takes 160 steps (Haramoto and others, "Efficient Jump
// Ahead for F2-Linear Random Number Generators", 2008).
#pragma once

#include "XorwowJumps.h"

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateXORWOW_t, curandState_t, curandState;

namespace __lanewise_random {

constexpr unsigned xorwowIncrement = 362437;

/// A state or a polynomial, lowest word first. The words have names so that they stay in registers.
struct Bits160 {
  unsigned a, b, c, d, e;
};

__LW_BOTH Bits160 xorshift(Bits160 x) {
  const unsigned t = x.a ^ x.a >> 2;
  return {x.b, x.c, x.d, x.e, x.e ^ x.e << 4 ^ t ^ t << 1};
}

/// Adds y if the top bit of `flag` is set.
__LW_BOTH Bits160 addIf(Bits160 x, Bits160 y, unsigned flag) {
  const unsigned mask = (int)flag >> 31;
  return {x.a ^ (y.a & mask), x.b ^ (y.b & mask), x.c ^ (y.c & mask), x.d ^ (y.d & mask),
          x.e ^ (y.e & mask)};
}

__LW_BOTH Bits160 timesX(Bits160 p) {
  return addIf({p.a << 1, p.b << 1 | p.a >> 31, p.c << 1 | p.b >> 31, p.d << 1 | p.c >> 31,
                p.e << 1 | p.d >> 31},
               __LW_XORWOW_MODULUS, p.e);
}

/// Computes polynomial(map)(x) by Horner's rule.
template <Bits160 (*map)(Bits160)> __LW_BOTH Bits160 evaluate(Bits160 polynomial, Bits160 x) {
  Bits160 sum = {};
  for (int word = 0; word < 5; ++word) {
    for (int bit = 0; bit < 32; ++bit)
      sum = addIf(map(sum), x, polynomial.e << bit);
    polynomial = {0, polynomial.a, polynomial.b, polynomial.c, polynomial.d};
  }
  return sum;
}

__LW_BOTH Bits160 powerOfX(unsigned long long exponent) {
  Bits160 power = {1, 0, 0, 0, 0};
  for (int bit = 63 - __builtin_clzll(exponent | 1); bit >= 0; --bit) {
    power = evaluate<timesX>(power, power);
    if (exponent >> bit & 1)
      power = timesX(power);
  }
  return power;
}

__LW_BOTH Bits160 bitsOf(const curandState *state) {
  return {state->v[0], state->v[1], state->v[2], state->v[3], state->v[4]};
}

__LW_BOTH void setBits(curandState *state, Bits160 x) {
  state->v[0] = x.a;
  state->v[1] = x.b;
  state->v[2] = x.c;
  state->v[3] = x.d;
  state->v[4] = x.e;
}

} // namespace __lanewise_random

__LW_BOTH unsigned curand(curandState *state) {
  using namespace __lanewise_random;
  setBits(state, xorshift(bitsOf(state)));
  state->d += xorwowIncrement;
  return state->v[4] + state->d;
}

__LW_BOTH void skipahead(unsigned long long count, curandState *state) {
  using namespace __lanewise_random;
  if (count == 0)
    return;
  setBits(state, evaluate<xorshift>(powerOfX(count), bitsOf(state)));
  state->d += xorwowIncrement * (unsigned)count;
}

/// A subsequence has 2^67 numbers, which leaves the counter as it is. Every thread comes here, so
/// each hexadecimal digit is one jump from a table: entry 16 i + j is for j 16^i subsequences.
__LW_BOTH void skipahead_sequence(unsigned long long count, curandState *state) {
  using namespace __lanewise_random;
  static constexpr Bits160 jumps[] = __LW_XORWOW_JUMPS;
  Bits160 x = bitsOf(state);
  for (unsigned first = 0; count != 0; first += 16, count /= 16)
    x = evaluate<xorshift>(jumps[first + count % 16], x);
  setBits(state, x);
}

__LW_BOTH void curand_init(unsigned long long seed, unsigned long long subsequence,
                           unsigned long long offset, curandState *state) {
  const unsigned low = 1099087573U * ((unsigned)seed ^ 0xaad26b49U);
  const unsigned high = 2591861531U * ((unsigned)(seed >> 32) ^ 0xf7dcefddU);
  *state = {6615241 + low + high,
            {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
            0,
            0,
            0,
            0};
  skipahead_sequence(subsequence, state);
  skipahead(offset, state);
}
