// The intrinsics for fast math and for integers.
#pragma once

#include "Conversions.h"
#include "Vectors.h"

#define __LW_FAST(name, parameters, operands)                                                      \
  extern "C" __device__ float __nv_fast_##name parameters(float);                                  \
  __LW_WEAK float __##name parameters(float) { return __nv_fast_##name operands; }
__LW_FAST(sinf, __LW_X, (x))
__LW_FAST(cosf, __LW_X, (x))
__LW_FAST(tanf, __LW_X, (x))
__LW_FAST(expf, __LW_X, (x))
__LW_FAST(exp10f, __LW_X, (x))
__LW_FAST(logf, __LW_X, (x))
__LW_FAST(log2f, __LW_X, (x))
__LW_FAST(log10f, __LW_X, (x))
__LW_FAST(powf, __LW_XY, (x, y))
__LW_FAST(fdividef, __LW_XY, (x, y))
__LW_WEAK void __sincosf(float x, float *sine, float *cosine) {
  *sine = __sinf(x), *cosine = __cosf(x);
}
__LW_WEAK float __tanhf(float x) { return tanh(x); }
__LW_WEAK float __saturatef(float x) { return x > 0 ? fmin(x, 1.0f) : 0; }

#define __LW_BITS(ll, Integer, bits)                                                               \
  __LW_WEAK int __popc##ll(unsigned Integer x) { return __builtin_popcountg(x); }                  \
  __LW_WEAK int __clz##ll(Integer x) { return __builtin_clzg((unsigned Integer)x, bits); }         \
  __LW_WEAK int __ffs##ll(Integer x) { return __builtin_ctzg((unsigned Integer)x, -1) + 1; }       \
  __LW_WEAK unsigned Integer __brev##ll(unsigned Integer x) {                                      \
    return __builtin_bitreverse##bits(x);                                                          \
  }                                                                                                \
  __LW_WEAK_BOTH unsigned Integer __nv_bswap##bits(unsigned Integer x) {                           \
    return __builtin_bswap##bits(x);                                                               \
  }
__LW_BITS(, int, 32)
__LW_BITS(ll, long long, 64)
__LW_WEAK_BOTH unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }

/// The place of the set bit that has `rank` others below it. There must be one.
__LW_WEAK unsigned __lw_find_bit(unsigned bits, unsigned rank) {
  unsigned place = 0;
#pragma unroll
  for (unsigned step = 16; step != 0; step /= 2)
    place += unsigned(__popc(bits & ~(~0U << (place + step)))) <= rank ? step : 0;
  return place;
}
__LW_WEAK unsigned __fns(unsigned mask, unsigned base, int offset) {
  const unsigned from = mask & ~0U << (base & 31), upTo = mask & ~(~1U << (base & 31));
  if (offset == 0)
    return from & upTo ? base : ~0U;
  const unsigned bits = offset > 0 ? from : upTo, count = __popc(bits);
  const unsigned rank = offset > 0 ? offset - 1 : count + offset;
  return rank < count ? __lw_find_bit(bits, rank) : ~0U;
}

__device__ int __mulhi(int, int) __asm("_Z6mul_hiii");
__device__ unsigned __umulhi(unsigned, unsigned) __asm("_Z6mul_hijj");
__device__ long long __mul64hi(long long, long long) __asm("_Z6mul_hill");
__device__ unsigned long long __umul64hi(unsigned long long,
                                         unsigned long long) __asm("_Z6mul_himm");
__LW_WEAK int __hadd(int x, int y) { return (long(x) + y) >> 1; }
__LW_WEAK int __rhadd(int x, int y) { return (long(x) + y + 1) >> 1; }
__LW_WEAK unsigned __uhadd(unsigned x, unsigned y) { return (long(x) + y) >> 1; }
__LW_WEAK unsigned __urhadd(unsigned x, unsigned y) { return (long(x) + y + 1) >> 1; }
__LW_WEAK unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__LW_WEAK int __mul24(int x, int y) {
  return unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8);
}
__LW_WEAK unsigned __sad(int x, int y, unsigned sum) { return sum + max(x, y) - min(x, y); }
__LW_WEAK unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return sum + max(x, y) - min(x, y);
}

__LW_WEAK unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return __lw_join(high, low) << min(shift, 32U) >> 32;
}
__LW_WEAK unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return __lw_join(high, low) >> min(shift, 32U);
}
__LW_WEAK unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return high << (shift & 31) | low >> 1 >> (~shift & 31);
}
__LW_WEAK unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return low >> (shift & 31) | high << 1 << (~shift & 31);
}

__LW_WEAK unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const auto pick = [=](unsigned place) {
    const unsigned choice = selector >> 4 * place;
    return ((choice & 4 ? high : low) >> 8 * (choice & 3) & 0xff) << 8 * place;
  };
  return pick(0) | pick(1) | pick(2) | pick(3);
}

#define __LW_DOT_PRODUCTS(Integer, Shorts, Bytes)                                                  \
  __LW_WEAK Integer __dp4a(Bytes a, Bytes b, Integer sum) {                                        \
    return unsigned(sum) + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                          \
  }                                                                                                \
  __LW_WEAK Integer __dp2a_lo(Shorts a, Bytes b, Integer sum) {                                    \
    return unsigned(sum) + a.x * b.x + a.y * b.y;                                                  \
  }                                                                                                \
  __LW_WEAK Integer __dp2a_hi(Shorts a, Bytes b, Integer sum) {                                    \
    return unsigned(sum) + a.x * b.z + a.y * b.w;                                                  \
  }                                                                                                \
  __LW_DOT_OF_WORDS(__dp4a, Integer, Bytes, Bytes)                                                 \
  __LW_DOT_OF_WORDS(__dp2a_lo, Integer, Shorts, Bytes)                                             \
  __LW_DOT_OF_WORDS(__dp2a_hi, Integer, Shorts, Bytes)
#define __LW_DOT_OF_WORDS(name, Integer, A, B)                                                     \
  __LW_WEAK Integer name(Integer a, Integer b, Integer sum) {                                      \
    return name(__builtin_bit_cast(A, a), __builtin_bit_cast(B, b), sum);                          \
  }
__LW_DOT_PRODUCTS(int, short2, char4)
__LW_DOT_PRODUCTS(unsigned, ushort2, uchar4)
