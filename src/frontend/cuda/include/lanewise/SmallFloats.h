// Conversions of the floats with 16 bits or fewer, in integer arithmetic that any C++ compiler
// takes.
//
// Everything is narrowed from a float. A wider number is first rounded to odd: if it is not exact,
// the float's lowest bit is set. Rounding that again gives what rounding the number itself would.
#pragma once

#include "Library.h"

/// `error` has the sign of the exact number minus `nearest`. A NaN counts as no error.
template <class _Real> __LW_BOTH float __lw_round_to_odd(float nearest, _Real error) {
  const unsigned bits = __lw_bits_as<unsigned>(nearest);
  const bool overshoots = bits >> 31 ? error > 0 : error < 0;
  return __lw_bits_as<float>((bits - overshoots) | (error < 0 || error > 0));
}

__LW_BOTH float __lw_odd_float(float x) { return x; }
__LW_BOTH float __lw_odd_float(double x) {
  __LW_EXACT
  return __lw_round_to_odd(float(x), x - double(float(x)));
}
template <class _Integer> __LW_BOTH float __lw_odd_float(_Integer x) {
  if (sizeof x <= 2)
    return x;
  if (sizeof x == 4)
    return __lw_odd_float(double(x));
  // Both parts are exact as doubles.
  const double low = x & 0xffff, high = x - (x & 0xffff), sum = high + low;
  return __lw_round_to_odd(float(sum), (sum - double(float(sum))) + __lw_sum_error(high, low, sum));
}

/// A binary format in the manner of IEEE 754, without its sign, infinities and NaNs.
template <unsigned _ExponentBits, unsigned _FractionBits> struct __lw_format {
  enum : unsigned {
    droppedBits = 23 - _FractionBits,
    /// A float's bias minus this format's.
    rebias = 128 - (1 << (_ExponentBits - 1)),
    signBit = 1 << (_ExponentBits + _FractionBits),
    /// The bits of the first number with the highest exponent.
    topExponent = signBit - (1 << _FractionBits)
  };

  static __host__ __device__ bool roundsAway(float x, cudaRoundMode mode) {
    return mode == (x < 0 ? cudaRoundMinInf : cudaRoundPosInf);
  }

  /// The bits of |x|. They go on counting beyond the format's largest number.
  static __host__ __device__ unsigned narrow(float x, cudaRoundMode mode) {
    const unsigned size = __lw_bits_as<unsigned>(x) & 0x7fffffff, exponent = size >> 23;
    const bool isNormal = rebias == 0 || exponent > rebias;
    const unsigned value =
        isNormal ? size - (rebias << 23) : (size & 0x7fffff) | (exponent != 0) << 23;
    const unsigned wanted = droppedBits + (isNormal ? 0 : rebias + 1 - exponent);
    const unsigned shift = wanted < 31 ? wanted : 31, dropped = (1U << shift) - 1;
    if (mode == cudaRoundNearest)
      return (value + dropped / 2 + (value >> shift & 1)) >> shift;
    return (value + (roundsAway(x, mode) ? dropped : 0)) >> shift;
  }

  static __host__ __device__ unsigned signOf(float x) {
    return __lw_bits_as<int>(x) < 0 ? unsigned(signBit) : 0;
  }

  /// Narrows to a format that has infinities. A NaN becomes CUDA's, with all bits but the sign.
  static __host__ __device__ unsigned encode(float x, cudaRoundMode mode) {
    const bool mayOverflow =
        mode == cudaRoundNearest || roundsAway(x, mode) || __builtin_fabsf(x) > __FLT_MAX__;
    const unsigned size = narrow(x, mode), largest = topExponent - !mayOverflow;
    return x != x ? signBit - 1 : signOf(x) | (size < largest ? size : largest);
  }

  /// Takes the highest exponent for an ordinary one.
  static __host__ __device__ float widen(unsigned bits) {
    const unsigned size = bits & (signBit - 1);
    const float value = size >> _FractionBits
                            ? __lw_bits_as<float>((size << droppedBits) + (rebias << 23))
                            : int(size) * __lw_bits_as<float>((rebias + 1 - _FractionBits) << 23);
    return bits & signBit ? -value : value;
  }

  static __host__ __device__ float decode(unsigned bits) {
    const unsigned size = bits & (signBit - 1);
    if (size < topExponent)
      return widen(bits);
    return size > topExponent ? __lw_bits_as<float>(0x7fffffff)
           : bits & signBit   ? -__builtin_inff()
                              : __builtin_inff();
  }
};

/// Rounds and saturates as PTX does. A NaN gives 0, or for 64 bits the highest bit alone.
template <class _Integer> __LW_BOTH _Integer __lw_to_integer(float x, cudaRoundMode mode) {
  x = mode == cudaRoundNearest  ? __builtin_rintf(x)
      : mode == cudaRoundPosInf ? __builtin_ceilf(x)
      : mode == cudaRoundMinInf ? __builtin_floorf(x)
                                : x;
#ifdef __CUDA_ARCH__
  // A cast saturates, except to a narrower type.
  if (sizeof(_Integer) >= 4)
    return _Integer(x);
#endif
  const _Integer highBit = _Integer(1ULL << (8 * sizeof(_Integer) - 1));
  const _Integer lowest = highBit < 0 ? highBit : 0, highest = ~lowest;
  if (x != x)
    return sizeof(_Integer) == 8 ? highBit : 0;
  return x <= float(lowest) ? lowest : x >= float(highest) ? highest : _Integer(x);
}
