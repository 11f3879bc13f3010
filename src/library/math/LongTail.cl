// The builtins that come from libclc, and what makes up for those that it gets wrong.
#include "Common.h"

#define UNARY_F64(name)                                                                            \
  F64(name, double x) { return name(x); }
#define BINARY_F64(name, Second)                                                                   \
  F64(name, double x, Second y) { return name(x, y); }
#define UNARY(name)                                                                                \
  UNARY_F64(name) F32(name, float x) { return name(x); }
#define BINARY(name)                                                                               \
  BINARY_F64(name, double) F32(name, float x, float y) { return name(x, y); }
#define WITH_INTEGER(name)                                                                         \
  BINARY_F64(name, int) F32(name, float x, int n) { return name(x, n); }

// clang-format off
UNARY_F64(acos) UNARY_F64(asin) UNARY_F64(atan) UNARY_F64(cos) UNARY_F64(sin) UNARY_F64(tan)
UNARY_F64(exp) UNARY_F64(exp2) UNARY_F64(exp10) UNARY_F64(log) UNARY_F64(log2) UNARY_F64(log10)
UNARY_F64(tanh) UNARY_F64(erfc)
BINARY_F64(atan2, double) BINARY_F64(pow, double) BINARY_F64(powr, double) BINARY_F64(ldexp, int)

UNARY(acosh) UNARY(acospi) UNARY(asinh) UNARY(asinpi) UNARY(atanh) UNARY(atanpi) UNARY(cbrt)
UNARY(cosh) UNARY(cospi) UNARY(erf) UNARY(expm1) UNARY(lgamma) UNARY(log1p) UNARY(logb)
UNARY(sinh) UNARY(sinpi) UNARY(tanpi)
BINARY(atan2pi) BINARY(hypot) BINARY(remainder)
WITH_INTEGER(pown) WITH_INTEGER(rootn)

/// libclc's flushes denormal results.
F32(erfc, float x) { return erfc((double)x); }
// clang-format on

F32(ldexp, float x, int n) { return x * as_double((long)(clamp(n, -400, 400) + 1023) << 52); }

/// A quotient that is small enough is off by at most one, and what it leaves is exact.
#define FMOD(Define, Real, largestQuotient)                                                        \
  Define(fmod, Real x, Real y) {                                                                   \
    const Real divisor = fabs(y), quotient = trunc(fabs(x) / divisor);                             \
    const Real rest = __builtin_elementwise_fma(-quotient, divisor, fabs(x));                      \
    if (RARELY(!(quotient < largestQuotient) | (divisor == INFINITY)))                             \
      return fmod(x, y);                                                                           \
    return copysign(rest < 0 ? rest + divisor : rest, x);                                          \
  }
FMOD(F32, float, 0x1p23f)
FMOD(F64, double, 0x1p52)

// A builtin with two results has a function for each.
#define PART(part, name, suffix, Result, ...)                                                      \
  DEFINE(Result, #part "." #name "." #suffix, part##_##name##_##suffix, __VA_ARGS__)
#define INTEGER_RESULTS(suffix, Real)                                                              \
  DEFINE(int, "lw.ilogb." #suffix, ilogb_##suffix, Real x) { return ilogb(x); }                    \
  PART(first, frexp, suffix, Real, Real x) {                                                       \
    int exponent;                                                                                  \
    return frexp(x, &exponent);                                                                    \
  }                                                                                                \
  PART(second, frexp, suffix, int, Real x) {                                                       \
    int exponent;                                                                                  \
    frexp(x, &exponent);                                                                           \
    return exponent;                                                                               \
  }                                                                                                \
  PART(second, lgamma_r, suffix, int, Real x) {                                                    \
    const Real below = floor(x);                                                                   \
    if (!(x > 0 || x > below))                                                                     \
      return 0;                                                                                    \
    return x < 0 && floor(below / 2) != below / 2 ? -1 : 1;                                        \
  }                                                                                                \
  PART(second, remquo, suffix, int, Real x, Real y) {                                              \
    int quotient;                                                                                  \
    remquo(x, y, &quotient);                                                                       \
    return quotient;                                                                               \
  }
INTEGER_RESULTS(f32, float)
INTEGER_RESULTS(f64, double)

/// Gamma(x) = root * root * rest, which does not overflow for 0 < x < 200.
typedef struct {
  double root, rest;
} Gamma;

/// Steps up to z >= 10, where eight terms of Stirling's series are enough.
static Gamma stirling(double x) {
  double divisor = 1, steps = 0;
  for (; x + steps < 10; ++steps)
    divisor *= x + steps;
  const double z = x + steps, lostFromZ = x - (z - steps), w = 1 / (z * z);
  double series = 1.0 / 156 - w * (3617.0 / 122400);
  series = 1.0 / 1188 + w * (-691.0 / 360360 + w * series);
  series = 1.0 / 12 + w * (-1.0 / 360 + w * (1.0 / 1260 + w * (-1.0 / 1680 + w * series)));
  const double correction = exp(series / z + lostFromZ * log(z - 0.5));
  const double rootOfTwoPi = 0x1.40d931ff62706p+1;
  return (Gamma){pow(z, z / 2 - 0.25), rootOfTwoPi * exp(-z) * correction / divisor};
}

/// libclc's is the exponential of lgamma, which loses most of its accuracy.
F64(tgamma, double x) {
  if (!(fabs(x) > 0x1p-54))
    return 1 / x;
  if (x < 0 && x == floor(x))
    return NAN;
  const Gamma gamma = stirling(fmin(fabs(x), 199));
  if (x > 0)
    return gamma.root * gamma.rest * gamma.root;
  return -M_PI / (x * sinpi(x) * (gamma.root * gamma.rest)) / gamma.root;
}

F32(tgamma, float x) { return tgamma_f64(x); }
