// C's math for the device, and CUDA's additions to it. The `__nv_` functions become builtins.
#pragma once

// Gives NAME for double, NAMEf for float, and an overload of NAME for float.
#define LW_REAL_FUNCTION(name, parameters, operands)                                               \
  LW_REAL_FUNCTION_AT(name, double, parameters, operands)                                          \
  LW_REAL_FUNCTION_AT(name##f, float, parameters, operands)                                        \
  LW_DEVICE float name parameters(float) { return name##f operands; }
#define LW_REAL_FUNCTION_AT(name, Real, parameters, operands)                                      \
  extern "C" __device__ Real __nv_##name parameters(Real);                                         \
  LW_DEVICE Real name parameters(Real) { return __nv_##name operands; }

#define LW_X(Real) (Real x)
#define LW_XY(Real) (Real x, Real y)
#define LW_XYZ(Real) (Real x, Real y, Real z)
#define LW_XN(Real) (Real x, int n)
#define LW_X_REAL_OUT(Real) (Real x, Real * out)
#define LW_X_INT_OUT(Real) (Real x, int *out)
#define LW_XY_INT_OUT(Real) (Real x, Real y, int *out)

// clang-format off
#define LW_STANDARD_UNARY(F)                                                                       \
  F(acos) F(acosh) F(asin) F(asinh) F(atan) F(atanh) F(cbrt) F(ceil) F(cos) F(cosh) F(erf) F(erfc) \
  F(exp) F(exp2) F(expm1) F(fabs) F(floor) F(lgamma) F(log) F(log10) F(log1p) F(log2) F(logb)      \
  F(nearbyint) F(rint) F(round) F(sin) F(sinh) F(sqrt) F(tan) F(tanh) F(tgamma) F(trunc)
#define LW_STANDARD_BINARY(F)                                                                      \
  F(atan2) F(copysign) F(fdim) F(fmax) F(fmin) F(fmod) F(hypot) F(nextafter) F(pow) F(remainder)
#define LW_STANDARD_OTHERS(F)                                                                      \
  F(fma) F(frexp) F(ilogb) F(ldexp) F(llrint) F(llround) F(lrint) F(lround) F(modf) F(remquo)      \
  F(scalbn)

#define LW_UNARY(name) LW_REAL_FUNCTION(name, LW_X, (x))
#define LW_BINARY(name) LW_REAL_FUNCTION(name, LW_XY, (x, y))
LW_STANDARD_UNARY(LW_UNARY)
LW_STANDARD_BINARY(LW_BINARY)
LW_UNARY(cospi) LW_UNARY(exp10) LW_UNARY(rsqrt) LW_UNARY(sinpi)
LW_REAL_FUNCTION(fma, LW_XYZ, (x, y, z))
LW_REAL_FUNCTION(ldexp, LW_XN, (x, n))
LW_REAL_FUNCTION(scalbn, LW_XN, (x, n))
LW_REAL_FUNCTION(powi, LW_XN, (x, n))
LW_REAL_FUNCTION(modf, LW_X_REAL_OUT, (x, out))
LW_REAL_FUNCTION(frexp, LW_X_INT_OUT, (x, out))
LW_REAL_FUNCTION(remquo, LW_XY_INT_OUT, (x, y, out))
    // clang-format on

    extern "C" __device__ int __nv_ilogb(double),
    __nv_ilogbf(float);

#define LW_DERIVED(Real, f)                                                                        \
  LW_DEVICE int ilogb##f(Real x) {                                                                 \
    return x != x ? -__INT_MAX__ - 1 : sizeof x == 4 ? __nv_ilogbf(x) : __nv_ilogb(x);             \
  }                                                                                                \
  LW_DEVICE long lrint##f(Real x) { return rint(x); }                                              \
  LW_DEVICE long lround##f(Real x) { return round(x); }                                            \
  LW_DEVICE long long llrint##f(Real x) { return rint(x); }                                        \
  LW_DEVICE long long llround##f(Real x) { return round(x); }                                      \
  LW_DEVICE void sincos##f(Real x, Real *sine, Real *cosine) { *sine = sin(x), *cosine = cos(x); } \
  LW_DEVICE void sincospi##f(Real x, Real *sine, Real *cosine) {                                   \
    *sine = sinpi(x), *cosine = cospi(x);                                                          \
  }                                                                                                \
  LW_DEVICE Real rcbrt##f(Real x) { return 1 / cbrt(x); }                                          \
  LW_DEVICE Real rhypot##f(Real x, Real y) { return 1 / hypot(x, y); }                             \
  LW_DEVICE Real norm3d##f(Real x, Real y, Real z) { return hypot(hypot(x, y), z); }               \
  LW_DEVICE Real rnorm3d##f(Real x, Real y, Real z) { return 1 / hypot(hypot(x, y), z); }          \
  LW_DEVICE Real norm4d##f(Real x, Real y, Real z, Real w) {                                       \
    return hypot(hypot(x, y), hypot(z, w));                                                        \
  }                                                                                                \
  LW_DEVICE Real normcdf##f(Real x) { return erfc(x * Real(-0.70710678118654752440)) / 2; }        \
  LW_DEVICE Real fdivide##f(Real x, Real y) { return x / y; }
LW_DERIVED(double, )
LW_DERIVED(float, f)
LW_DERIVED(float, )

LW_DEVICE double nan(const char *) { return __builtin_nan(""); }
LW_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
LW_DEVICE float pow(float x, int n) { return powif(x, n); }
LW_DEVICE double pow(double x, int n) { return powi(x, n); }

#define LW_CLASSIFY(Real)                                                                          \
  LW_DEVICE Real abs(Real x) { return fabs(x); }                                                   \
  LW_DEVICE bool isnan(Real x) { return x != x; }                                                  \
  LW_DEVICE bool isinf(Real x) { return fabs(x) == Real(__builtin_inf()); }                        \
  LW_DEVICE bool isfinite(Real x) { return fabs(x) < Real(__builtin_inf()); }                      \
  LW_DEVICE bool signbit(Real x) { return __builtin_signbit(x); }
LW_CLASSIFY(float)
LW_CLASSIFY(double)

#define LW_ABS(name, Integer)                                                                      \
  LW_DEVICE Integer name(Integer x) { return x < 0 ? 0ULL - x : x; }
LW_ABS(abs, int)
LW_ABS(abs, long)
LW_ABS(abs, long long)
LW_ABS(labs, long)
LW_ABS(llabs, long long)

#define LW_IN_STD(name) using ::name, ::name##f;
namespace std {
LW_STANDARD_UNARY(LW_IN_STD)
LW_STANDARD_BINARY(LW_IN_STD)
LW_STANDARD_OTHERS(LW_IN_STD)
using ::abs, ::labs, ::llabs, ::isnan, ::isinf, ::isfinite, ::signbit, ::nan, ::nanf;
} // namespace std

// `min` and `max` are there on the host too. Signed and unsigned together count as unsigned.
#define LW_MIN_MAX(prefix, Result, X, Y)                                                           \
  LW_BOTH Result prefix##min(X x, Y y) { return (Result)y < (Result)x ? y : x; }                   \
  LW_BOTH Result prefix##max(X x, Y y) { return (Result)x < (Result)y ? y : x; }
#define LW_MIN_MAX_OF(Integer)                                                                     \
  LW_MIN_MAX(, Integer, Integer, Integer)                                                          \
  LW_MIN_MAX(, unsigned Integer, unsigned Integer, unsigned Integer)                               \
  LW_MIN_MAX(, unsigned Integer, Integer, unsigned Integer)                                        \
  LW_MIN_MAX(, unsigned Integer, unsigned Integer, Integer)
LW_MIN_MAX_OF(int)
LW_MIN_MAX_OF(long)
LW_MIN_MAX_OF(long long)
LW_MIN_MAX(u, unsigned, unsigned, unsigned)
LW_MIN_MAX(ll, long long, long long, long long)
LW_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)

#define LW_REAL_MIN_MAX(Result, X, Y)                                                              \
  LW_BOTH Result min(X x, Y y) { return __builtin_elementwise_minnum(Result(x), Result(y)); }      \
  LW_BOTH Result max(X x, Y y) { return __builtin_elementwise_maxnum(Result(x), Result(y)); }
LW_REAL_MIN_MAX(float, float, float)
LW_REAL_MIN_MAX(double, double, double)
LW_REAL_MIN_MAX(double, float, double)
LW_REAL_MIN_MAX(double, double, float)
