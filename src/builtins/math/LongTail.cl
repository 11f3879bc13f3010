// The rarely used builtins, which come from libclc, with corrections where that is inaccurate.
#include "Common.h"

// A formatter cannot lay out these lists.
// clang-format off
#define UNARY_F64(name) F64(name, double x) { return name(x); }
#define BINARY_F64(name, Second) F64(name, double x, Second y) { return name(x, y); }
#define UNARY_F32(name) F32(name, float x) { return name(x); }
#define UNARY(name) UNARY_F64(name) UNARY_F32(name)
#define BINARY(name) BINARY_F64(name, double) F32(name, float x, float y) { return name(x, y); }

UNARY_F64(acos) UNARY_F64(erfc)
BINARY_F64(remainder, double)

UNARY_F32(cosh) UNARY_F32(sinh)
UNARY(acospi) UNARY(logb)
BINARY(hypot)
F32(atan2pi, float y, float x) { return atan2pi(y, x); }

// These get the sign of a zero or of an infinity wrong.
#define CORRECTED(name, ...) F32(name, float x) { return __VA_ARGS__; } F64(name, double x) { return __VA_ARGS__; }
F64(asin, double x) { return copysign(asin(x), x); }
F64(atan, double x) { return copysign(atan(x), x); }
CORRECTED(asinpi, copysign(asinpi(x), x))
CORRECTED(atanpi, copysign(atanpi(x), x))
F64(erf, double x) { return copysign(erf(x), x); }
F32(expm1, float x) { return copysign(expm1(x), x); }
CORRECTED(cospi, cospi(x) == 0 ? 0 : cospi(x))
CORRECTED(sinpi, x - trunc(x) == 0 ? copysign(LIKE(x, 0), x) : sinpi(x))
CORRECTED(tanpi, x - trunc(x) == 0 ? copysign(LIKE(x, 0), x * cospi(x)) : tanpi(x))
F64(lgamma, double x) { return isinf(x) ? INFINITY : lgamma(x); }

// These go wrong where a float is denormal, or underflows on the way.
F32(lgamma, float x) { return lgamma_f64(x); }
F32(erfc, float x) { return erfc((double)x); }
F32(remainder, float x, float y) { return remainder((double)x, (double)y); }
// clang-format on

/// libclc's `atan2` reads a large table, so this is built on its `atan`, which does not.
F64(atan2, double y, double x) {
  const double rise = fabs(y), run = fabs(x);
  const bool steep = rise > run;
  const double ratio = (steep ? run : rise) / (steep ? rise : run);
  const double small = atan(rise != run ? ratio : run == 0 ? 0 : 1);
  const double angle = steep ? M_PI_2 - small : small;
  return copysign(__builtin_signbit(x) ? M_PI - angle : angle, y);
}

F64(atan2pi, double y, double x) { return atan2_f64(y, x) / M_PI; }

/// Scales by 2^n in steps. Only the last step can round, because the earlier ones keep the value 53
/// bits above the denormal range.
F64(ldexp, double x, int n) {
  n = clamp(n, -2100, 2100);
#pragma unroll
  for (int step = 0; step < 2; ++step) {
    x *= n > 1023 ? 0x1p1023 : n < -1022 ? 0x1p-969 : 1;
    n -= n > 1023 ? 1023 : n < -1022 ? -969 : 0;
  }
  return x * as_double((long)(n + 1023) << 52);
}

F32(ldexp, float x, int n) { return x * as_double((long)(clamp(n, -400, 400) + 1023) << 52); }

/// For a small enough quotient, the estimate is off by at most one and the remainder is exact.
#define FMOD(Define, Real, largestQuotient)                                                        \
  Define(fmod, Real x, Real y) {                                                                   \
    const Real divisor = fabs(y), quotient = trunc(fabs(x) / divisor);                             \
    const Real rest = fused(-quotient, divisor, fabs(x));                                          \
    if (RARELY(!(quotient < largestQuotient) | (divisor == INFINITY)))                             \
      return fmod((double)x, (double)y);                                                           \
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
    remquo((double)x, (double)y, &quotient);                                                       \
    return quotient;                                                                               \
  }
INTEGER_RESULTS(f32, float)
INTEGER_RESULTS(f64, double)

double exp_f64(double) __asm__("lw.exp.f64");
double log_f64(double) __asm__("lw.log.f64");
double pow_f64(double, double) __asm__("lw.pow.f64");

/// Gamma(x) = root * root * rest, which does not overflow for 0 < x < 200.
typedef struct {
  double root, rest;
} Gamma;

/// Uses Gamma(z + 1) = z * Gamma(z) to reach z >= 10, where eight terms of Stirling's series
/// suffice.
static Gamma stirling(double x) {
  double divisor = 1, steps = 0;
  for (; x + steps < 10; ++steps)
    divisor *= x + steps;
  const double z = x + steps, lostFromZ = x - (z - steps), w = 1 / (z * z);
  double series = 1.0 / 156 - w * (3617.0 / 122400);
  series = 1.0 / 1188 + w * (-691.0 / 360360 + w * series);
  series = 1.0 / 12 + w * (-1.0 / 360 + w * (1.0 / 1260 + w * (-1.0 / 1680 + w * series)));
  const double correction = exp_f64(series / z + lostFromZ * log_f64(z - 0.5));
  const double rootOfTwoPi = 0x1.40d931ff62706p+1;
  return (Gamma){pow_f64(z, z / 2 - 0.25), rootOfTwoPi * exp_f64(-z) * correction / divisor};
}

/// libclc computes `tgamma` as exp(lgamma), which loses most of the accuracy.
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
