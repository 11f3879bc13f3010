// A 16-bit float and its pair: the types and their conversions. cuda_fp16.h and cuda_bf16.h each
// include this once, after defining:
//
//     __LW_ONE, __LW_TWO            the two types, and with _RAW the structs of their bits
//     __LW_NAME(before, after)      a name with `half` or `bfloat16` in the middle
//     __LW_NAME(__lw_, )            a struct that encodes and decodes the format
//     __LW_SPLAT                    the function that makes a pair of two equal numbers
//     __LW_HAS_...                  unless the program has turned those conversions or operators
//     off
//
// The implicit conversions are exactly the documented ones. One more or less would change which
// overloads a program's expressions choose, or make them ambiguous.

#define __LW_CODEC __LW_NAME(__lw_, )

struct __align__(2) __LW_ONE {
  __LW_ONE() = default;
  __host__ __device__ constexpr __LW_ONE(const __LW_ONE_RAW &raw) : __x(raw.x) {}
  __host__ __device__ __LW_ONE &operator=(const __LW_ONE_RAW &raw) { return __x = raw.x, *this; }
  __host__ __device__ volatile __LW_ONE &operator=(const __LW_ONE_RAW &raw) volatile {
    __x = raw.x;
    return *this;
  }
  __host__ __device__ volatile __LW_ONE &operator=(const volatile __LW_ONE_RAW &raw) volatile {
    __x = raw.x;
    return *this;
  }
  __host__ __device__ operator __LW_ONE_RAW() const { return {__x}; }
  __host__ __device__ operator __LW_ONE_RAW() const volatile { return {__x}; }

#ifdef __LW_HAS_CONVERSIONS
#define __LW_FROM(T)                                                                               \
  __host__ __device__ __LW_ONE(T number)                                                           \
      : __x(__LW_CODEC::encode(__lw_odd_float(number), cudaRoundNearest)) {}                       \
  __host__ __device__ __LW_ONE &operator=(T number) { return *this = __LW_ONE(number); }
#define __LW_TO(T)                                                                                 \
  __host__ __device__ operator T() const {                                                         \
    return __lw_to_integer<T>(__LW_CODEC::decode(__x), cudaRoundZero);                             \
  }
#define __LW_FROM_AND_TO(T) __LW_FROM(T) __LW_TO(T) __LW_FROM(unsigned T) __LW_TO(unsigned T)
  __LW_FROM(float)
  __LW_FROM(double)
  __LW_FROM_AND_TO(short)
  __LW_FROM_AND_TO(int)
  __LW_FROM_AND_TO(long)
  __LW_FROM_AND_TO(long long)
  __LW_TO(char)
  __LW_TO(signed char)
  __LW_TO(unsigned char)
  __host__ __device__ operator float() const { return __LW_CODEC::decode(__x); }
  __host__ __device__ constexpr operator bool() const { return (__x & 0x7fff) != 0; }
  __host__ __device__ explicit inline __LW_ONE(const __LW_CODEC::other &number);
#endif

protected:
  unsigned short __x;
};

struct __align__(4) __LW_TWO {
  __LW_ONE x, y;

  __LW_TWO() = default;
  __host__ __device__ constexpr __LW_TWO(const __LW_ONE &low, const __LW_ONE &high)
      : x(low), y(high) {}
  __host__ __device__ constexpr __LW_TWO(const __LW_TWO_RAW &raw)
      : x(__LW_ONE_RAW{raw.x}), y(__LW_ONE_RAW{raw.y}) {}
  __host__ __device__ operator __LW_TWO_RAW() const { return __lw_bits_as<__LW_TWO_RAW>(*this); }
};

__LW_BOTH unsigned short __lw_bits(__LW_ONE a) { return __lw_bits_as<unsigned short>(a); }
__LW_BOTH float __lw_float(__LW_ONE a) { return __LW_CODEC::decode(__lw_bits(a)); }

// The two formats share these names, which a macro tells apart.
#define __LW_WITH_BITS(bits) __lw_bits_as<__LW_ONE>((unsigned short)(bits))
#define __LW_ROUND(number, mode) __LW_WITH_BITS(__LW_CODEC::encode(__lw_odd_float(number), mode))
#define __LW_NEAR(number) __LW_ROUND(number, cudaRoundNearest)

#define __LW_NARROW(suffix, mode, name, T)                                                         \
  __LW_WEAK_BOTH __LW_ONE __LW_NAME(__##name##2, suffix)(T x) { return __LW_ROUND(x, mode); }
#define __LW_WIDEN(suffix, mode, name, T)                                                          \
  __LW_WEAK_BOTH T __LW_NAME(__, 2##name##suffix)(__LW_ONE a) {                                    \
    return __lw_to_integer<T>(__lw_float(a), mode);                                                \
  }
#define __LW_INTEGER(name, T)                                                                      \
  __LW_ROUNDINGS(__LW_NARROW, name, T) __LW_ROUNDINGS(__LW_WIDEN, name, T)
__LW_NARROW(, cudaRoundNearest, float, float)
__LW_NARROW(, cudaRoundNearest, double, double)
__LW_ROUNDINGS(__LW_NARROW, float, float)
__LW_INTEGER(short, short)
__LW_INTEGER(ushort, unsigned short)
__LW_INTEGER(int, int)
__LW_INTEGER(uint, unsigned)
__LW_INTEGER(ll, long long)
__LW_INTEGER(ull, unsigned long long)
__LW_WIDEN(_rz, cudaRoundZero, char, signed char)
__LW_WIDEN(_rz, cudaRoundZero, uchar, unsigned char)
__LW_WEAK_BOTH float __LW_NAME(__, 2float)(__LW_ONE a) { return __lw_float(a); }

__LW_WEAK_BOTH short __LW_NAME(__, _as_short)(__LW_ONE a) { return __lw_bits(a); }
__LW_WEAK_BOTH unsigned short __LW_NAME(__, _as_ushort)(__LW_ONE a) { return __lw_bits(a); }
__LW_WEAK_BOTH __LW_ONE __LW_NAME(__short_as_, )(short bits) { return __LW_WITH_BITS(bits); }
__LW_WEAK_BOTH __LW_ONE __LW_NAME(__ushort_as_, )(unsigned short bits) {
  return __LW_WITH_BITS(bits);
}

#define __LW_PAIR(name, parameters, ...)                                                           \
  __LW_WEAK_BOTH __LW_TWO name parameters { return __LW_TWO(__VA_ARGS__); }
__LW_PAIR(__LW_NAME(make_, 2), (__LW_ONE x, __LW_ONE y), x, y)
__LW_PAIR(__LW_NAME(__halves2, 2), (__LW_ONE x, __LW_ONE y), x, y)
__LW_PAIR(__LW_SPLAT, (__LW_ONE x), x, x)
__LW_PAIR(__LW_NAME(__float2, 2_rn), (float x), __LW_NEAR(x), __LW_NEAR(x))
__LW_PAIR(__LW_NAME(__floats2, 2_rn), (float x, float y), __LW_NEAR(x), __LW_NEAR(y))
__LW_PAIR(__LW_NAME(__float22, 2_rn), (float2 a), __LW_NEAR(a.x), __LW_NEAR(a.y))
__LW_PAIR(__LW_NAME(__low2, 2), (__LW_TWO a), a.x, a.x)
__LW_PAIR(__LW_NAME(__high2, 2), (__LW_TWO a), a.y, a.y)
__LW_PAIR(__LW_NAME(__lows2, 2), (__LW_TWO a, __LW_TWO b), a.x, b.x)
__LW_PAIR(__LW_NAME(__highs2, 2), (__LW_TWO a, __LW_TWO b), a.y, b.y)
__LW_PAIR(__lowhigh2highlow, (__LW_TWO a), a.y, a.x)
__LW_WEAK_BOTH __LW_ONE __LW_NAME(__low2, )(__LW_TWO a) { return a.x; }
__LW_WEAK_BOTH __LW_ONE __LW_NAME(__high2, )(__LW_TWO a) { return a.y; }
__LW_WEAK_BOTH float __low2float(__LW_TWO a) { return __lw_float(a.x); }
__LW_WEAK_BOTH float __high2float(__LW_TWO a) { return __lw_float(a.y); }
__LW_WEAK_BOTH float2 __LW_NAME(__, 22float2)(__LW_TWO a) {
  return {__lw_float(a.x), __lw_float(a.y)};
}

#include "Float16Math.h"

#undef __LW_NAME
#undef __LW_SPLAT
#undef __LW_ONE
#undef __LW_TWO
#undef __LW_ONE_RAW
#undef __LW_TWO_RAW
#undef __LW_HAS_CONVERSIONS
#undef __LW_HAS_OPERATORS
#undef __LW_HAS_PAIR_OPERATORS
