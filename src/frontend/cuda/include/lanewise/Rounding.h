// Arithmetic in each of the four rounding modes, with no change to the processor's own mode.
//
// A directed result is the nearest one or its neighbor, and the sign of the rounding error says
// which. For floats it is the double's, rounded again in the same direction.
#pragma once

#include "Conversions.h"

/// `error` has the sign of the exact result minus `nearest`. A NaN counts as no error.
__LW_DEVICE double __lw_directed(cudaRoundMode mode, double nearest, double error) {
  const bool up = error > 0 && (mode == cudaRoundPosInf || (mode == cudaRoundZero && nearest < 0));
  const bool down =
      error < 0 && (mode == cudaRoundMinInf || (mode == cudaRoundZero && nearest > 0));
  return up || down ? nextafter(nearest, up ? __builtin_inf() : -__builtin_inf()) : nearest;
}

/// The sign of the exact `x * y + z`. A result that underflows keeps its sign, whereas terms that
/// cancel give +0 either way round.
__LW_DEVICE double __lw_sign_of_fma(double x, double y, double z) {
  const double value = fma(x, y, z);
  return isnan(value) ? 0 : int(signbit(fma(-x, y, -z))) - int(signbit(value));
}

/// Has the sign of `x * y + z - nearest`. The operands are scaled so that nothing overflows or
/// underflows in ErrFma (Boldo and Muller, "Exact and approximated error of the FMA", 2011).
__LW_WEAK double __lw_fma_error(double x, double y, double z, double nearest) {
  __LW_EXACT
  if (x == 0 || y == 0 || !isfinite(x) || !isfinite(y) || !isfinite(z))
    return 0;
  int xExponent, yExponent, zExponent;
  x = frexp(x, &xExponent), y = frexp(y, &yExponent), z = frexp(z, &zExponent);
  // Of a term that is this much smaller than the other, only the sign matters.
  const int gap = zExponent - xExponent - yExponent, farApart = 200;
  if (z != 0 && gap > farApart)
    return x * y;
  z = ldexp(z, max(gap, -farApart));
  const double sum = fma(x, y, z), scaled = ldexp(nearest, -xExponent - yExponent);
  if (sum != scaled)
    return sum - scaled;
  const double high = x * y, low = fma(x, y, -high), inner = z + low, outer = high + inner;
  return ((outer - sum) + __lw_sum_error(high, inner, outer)) + __lw_sum_error(z, low, inner);
}

// Terms that cancel give -0 when rounding down, and so does the negated sum of their negations.
__LW_DEVICE double __lw_add(cudaRoundMode mode, double x, double y) {
  __LW_EXACT
  const double sum = mode == cudaRoundMinInf ? -(-x - y) : x + y;
  return __lw_directed(mode, sum, fabs(x) > fabs(y) ? y - (sum - x) : x - (sum - y));
}
__LW_WEAK double __lw_fma(cudaRoundMode mode, double x, double y, double z) {
  const double sum = mode == cudaRoundMinInf ? -fma(-x, y, -z) : fma(x, y, z);
  return __lw_directed(mode, sum, __lw_fma_error(x, y, z, sum));
}
__LW_DEVICE double __lw_multiply(cudaRoundMode mode, double x, double y) {
  __LW_EXACT
  return __lw_directed(mode, x * y, __lw_sign_of_fma(x, y, -(x * y)));
}
__LW_DEVICE double __lw_divide(cudaRoundMode mode, double x, double y) {
  __LW_EXACT
  return __lw_directed(mode, x / y, __lw_sign_of_fma(-(x / y), y, x) * y);
}
__LW_DEVICE double __lw_root(cudaRoundMode mode, double x) {
  return __lw_directed(mode, sqrt(x), __lw_sign_of_fma(-sqrt(x), sqrt(x), x) * x);
}

// A product of floats is exact as a double. An inexact quotient or root of floats is too far from
// any float for the nearest double to reach one.
#define __LW_DIRECTED(suffix, mode, narrow)                                                        \
  __LW_WEAK double __dadd##suffix(double x, double y) { return __lw_add(mode, x, y); }             \
  __LW_WEAK double __dsub##suffix(double x, double y) { return __lw_add(mode, x, -y); }            \
  __LW_WEAK double __dmul##suffix(double x, double y) { return __lw_multiply(mode, x, y); }        \
  __LW_WEAK double __ddiv##suffix(double x, double y) { return __lw_divide(mode, x, y); }          \
  __LW_WEAK double __drcp##suffix(double x) { return __lw_divide(mode, 1, x); }                    \
  __LW_WEAK double __dsqrt##suffix(double x) { return __lw_root(mode, x); }                        \
  __LW_WEAK double __fma##suffix(double x, double y, double z) { return __lw_fma(mode, x, y, z); } \
  __LW_WEAK float __fadd##suffix(float x, float y) {                                               \
    return narrow##suffix(__lw_add(mode, x, y));                                                   \
  }                                                                                                \
  __LW_WEAK float __fsub##suffix(float x, float y) { return __fadd##suffix(x, -y); }               \
  __LW_WEAK float __fmul##suffix(float x, float y) { return narrow##suffix(__dmul_rn(x, y)); }     \
  __LW_WEAK float __fdiv##suffix(float x, float y) { return narrow##suffix(__ddiv_rn(x, y)); }     \
  __LW_WEAK float __frcp##suffix(float x) { return __fdiv##suffix(1, x); }                         \
  __LW_WEAK float __fsqrt##suffix(float x) { return narrow##suffix(__dsqrt_rn(x)); }               \
  __LW_WEAK float __fmaf##suffix(float x, float y, float z) {                                      \
    return narrow##suffix(__lw_add(mode, __dmul_rn(x, y), z));                                     \
  }                                                                                                \
  __LW_WEAK float __fmaf_ieee##suffix(float x, float y, float z) { return __fmaf##suffix(x, y, z); }

#define __LW_NEAREST(letter, Real)                                                                 \
  __LW_WEAK Real __##letter##add_rn(Real x, Real y) { __LW_EXACT return x + y; }                   \
  __LW_WEAK Real __##letter##sub_rn(Real x, Real y) { __LW_EXACT return x - y; }                   \
  __LW_WEAK Real __##letter##mul_rn(Real x, Real y) { __LW_EXACT return x * y; }                   \
  __LW_WEAK Real __##letter##div_rn(Real x, Real y) { __LW_EXACT return x / y; }                   \
  __LW_WEAK Real __##letter##rcp_rn(Real x) { __LW_EXACT return 1 / x; }                           \
  __LW_WEAK Real __##letter##sqrt_rn(Real x) { return sqrt(x); }
__LW_NEAREST(f, float)
__LW_NEAREST(d, double)
__LW_WEAK float __frsqrt_rn(float x) { return __drcp_rn(sqrt(double(x))); }
__LW_WEAK float __fmaf_rn(float x, float y, float z) { return fma(x, y, z); }
__LW_WEAK float __fmaf_ieee_rn(float x, float y, float z) { return fma(x, y, z); }
__LW_WEAK double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

__LW_DIRECTED_ROUNDINGS(__LW_DIRECTED, __double2float)
