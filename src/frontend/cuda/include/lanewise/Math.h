// C's and C++'s math for the device, and `min` and `max`. The `__nv_` functions become builtins.
#pragma once

#include "Library.h"

// Gives NAME for double, NAMEf for float, and an overload of NAME for float. That overload is not
// weak: only a plain function keeps the constexpr one of <cmath> off the device.
#define __LW_REAL_FUNCTION(name, parameters, operands)                                             \
  __LW_REAL_BUILTINS(name, parameters)                                                             \
  __LW_DEVICE double name parameters(double) { return __nv_##name operands; }                      \
  __LW_DEVICE float name parameters(float) { return __nv_##name##f operands; }                     \
  __LW_WEAK float name##f parameters(float) { return __nv_##name##f operands; }
#define __LW_REAL_BUILTINS(name, parameters)                                                       \
  extern "C" __device__ double __nv_##name parameters(double);                                     \
  extern "C" __device__ float __nv_##name##f parameters(float);

#define __LW_X(Real) (Real x)
#define __LW_XY(Real) (Real x, Real y)
#define __LW_XYZ(Real) (Real x, Real y, Real z)
#define __LW_XN(Real) (Real x, int exponent)
#define __LW_X_REAL_OUT(Real) (Real x, Real * out)
#define __LW_X_INT_OUT(Real) (Real x, int *out)
#define __LW_XY_INT_OUT(Real) (Real x, Real y, int *out)

// clang-format off
#define __LW_STANDARD_UNARY(F)                                                                     \
  F(acos) F(acosh) F(asin) F(asinh) F(atan) F(atanh) F(cbrt) F(ceil) F(cos) F(cosh) F(erf) F(erfc) \
  F(exp) F(exp2) F(expm1) F(fabs) F(floor) F(lgamma) F(log) F(log10) F(log1p) F(log2) F(logb)      \
  F(nearbyint) F(rint) F(round) F(sin) F(sinh) F(sqrt) F(tan) F(tanh) F(tgamma) F(trunc)
#define __LW_STANDARD_BINARY(F)                                                                    \
  F(atan2) F(copysign) F(fdim) F(fmax) F(fmin) F(fmod) F(hypot) F(nextafter) F(remainder)
#define __LW_STANDARD_OTHERS(F)                                                                    \
  F(fma) F(frexp) F(ilogb) F(ldexp) F(llrint) F(llround) F(lrint) F(lround) F(modf) F(nan)         \
  F(pow) F(remquo) F(scalbln) F(scalbn)
// clang-format on

#define __LW_UNARY(name) __LW_REAL_FUNCTION(name, __LW_X, (x))
#define __LW_BINARY(name) __LW_REAL_FUNCTION(name, __LW_XY, (x, y))
__LW_STANDARD_UNARY(__LW_UNARY)
__LW_STANDARD_BINARY(__LW_BINARY)
__LW_REAL_FUNCTION(fma, __LW_XYZ, (x, y, z))
__LW_REAL_FUNCTION(ldexp, __LW_XN, (x, exponent))
__LW_REAL_FUNCTION(scalbn, __LW_XN, (x, exponent))
__LW_REAL_FUNCTION(modf, __LW_X_REAL_OUT, (x, out))
__LW_REAL_FUNCTION(frexp, __LW_X_INT_OUT, (x, out))
__LW_REAL_FUNCTION(remquo, __LW_XY_INT_OUT, (x, y, out))

extern "C" __device__ int __nv_ilogb(double), __nv_ilogbf(float);
extern "C" __device__ double __nv_powi(double, int);

#define __LW_DERIVED(Real, f)                                                                      \
  __LW_DEVICE int ilogb##f(Real x) {                                                               \
    return x != x ? -__INT_MAX__ - 1 : sizeof x == 4 ? __nv_ilogbf(x) : __nv_ilogb(x);             \
  }                                                                                                \
  __LW_DEVICE long lrint##f(Real x) { return rint(x); }                                            \
  __LW_DEVICE long lround##f(Real x) { return round(x); }                                          \
  __LW_DEVICE long long llrint##f(Real x) { return rint(x); }                                      \
  __LW_DEVICE long long llround##f(Real x) { return round(x); }                                    \
  __LW_DEVICE Real scalbln##f(Real x, long exponent) {                                             \
    return ldexp(x, exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : int(exponent));            \
  }
__LW_DERIVED(double, )
__LW_DERIVED(float, f)
__LW_DERIVED(float, )

__LW_DEVICE double nan(const char *) { return __builtin_nan(""); }
__LW_DEVICE float nanf(const char *) { return __builtin_nanf(""); }

// Most powers in programs are squares, and a constant exponent folds these tests away.
__LW_REAL_BUILTINS(pow, __LW_XY)
__LW_DEVICE double pow(double x, double y) { return y == 2 ? x * x : __nv_pow(x, y); }
__LW_DEVICE float pow(float x, float y) { return y == 2 ? x * x : __nv_powf(x, y); }
__LW_WEAK float powf(float x, float y) { return pow(x, y); }
// As in C++11, an integer exponent makes the result a double.
__LW_WEAK double pow(double x, int exponent) {
  return exponent == 2 ? x * x : exponent == 3 ? x * x * x : __nv_powi(x, exponent);
}
__LW_WEAK double pow(float x, int exponent) { return pow(double(x), exponent); }

#define __LW_CLASSIFY(Real, f)                                                                     \
  __LW_DEVICE Real abs(Real x) { return fabs(x); }                                                 \
  __LW_DEVICE bool isnan(Real x) { return x != x; }                                                \
  __LW_DEVICE bool isinf(Real x) { return fabs(x) == Real(__builtin_inf()); }                      \
  __LW_DEVICE bool isfinite(Real x) { return fabs(x) < Real(__builtin_inf()); }                    \
  __LW_DEVICE bool signbit(Real x) { return __builtin_signbit(x); }                                \
  __LW_WEAK int __isnan##f(Real x) { return isnan(x); }                                            \
  __LW_WEAK int __isinf##f(Real x) { return isinf(x); }                                            \
  __LW_WEAK int __finite##f(Real x) { return isfinite(x); }                                        \
  __LW_WEAK int __signbit##f(Real x) { return signbit(x); }
__LW_CLASSIFY(float, f)
__LW_CLASSIFY(double, )

#define __LW_ABS(name, Integer)                                                                    \
  __LW_WEAK Integer name(Integer x) { return x < 0 ? 0 - (unsigned Integer)x : x; }
__LW_ABS(abs, int)
__LW_ABS(abs, long)
__LW_ABS(abs, long long)
__LW_ABS(labs, long)
__LW_ABS(llabs, long long)

#define __LW_IN_STD(name)                                                                          \
  using ::name;                                                                                    \
  using ::name##f;
namespace std {
__LW_STANDARD_UNARY(__LW_IN_STD)
__LW_STANDARD_BINARY(__LW_IN_STD)
__LW_STANDARD_OTHERS(__LW_IN_STD)
using ::abs;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::labs;
using ::llabs;
using ::signbit;
} // namespace std

// `min` and `max` are there on the host too. Signed and unsigned together count as unsigned.
#define __LW_MIN_MAX(prefix, Result, X, Y)                                                         \
  __LW_BOTH Result prefix##min(X x, Y y) { return (Result)y < (Result)x ? y : x; }                 \
  __LW_BOTH Result prefix##max(X x, Y y) { return (Result)x < (Result)y ? y : x; }
#define __LW_MIN_MAX_OF(Integer)                                                                   \
  __LW_MIN_MAX(, Integer, Integer, Integer)                                                        \
  __LW_MIN_MAX(, unsigned Integer, unsigned Integer, unsigned Integer)                             \
  __LW_MIN_MAX(, unsigned Integer, Integer, unsigned Integer)                                      \
  __LW_MIN_MAX(, unsigned Integer, unsigned Integer, Integer)
__LW_MIN_MAX_OF(int)
__LW_MIN_MAX_OF(long)
__LW_MIN_MAX_OF(long long)
__LW_MIN_MAX(u, unsigned, unsigned, unsigned)
__LW_MIN_MAX(ll, long long, long long, long long)
__LW_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)

#define __LW_REAL_MIN_MAX(Result, X, Y)                                                            \
  __LW_BOTH Result min(X x, Y y) { return __builtin_elementwise_minnum(Result(x), Result(y)); }    \
  __LW_BOTH Result max(X x, Y y) { return __builtin_elementwise_maxnum(Result(x), Result(y)); }
__LW_REAL_MIN_MAX(float, float, float)
__LW_REAL_MIN_MAX(double, double, double)
__LW_REAL_MIN_MAX(double, float, double)
__LW_REAL_MIN_MAX(double, double, float)
