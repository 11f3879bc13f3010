// CUDA's additions to C's math, for the host as well as the device.
#pragma once

#include "Math.h"

#include <math.h>

#include "Bessel.h"
#include "ErrorFunctions.h"

// Gives NAME for double, NAMEf for float and an overload of NAME for float, all with one body.
#define __LW_EXTRA(where, Result, name, parameters, ...)                                           \
  where Result(double) name parameters(double) { __VA_ARGS__; }                                    \
  where Result(float) name parameters(float) { __VA_ARGS__; }                                      \
  where Result(float) name##f parameters(float) { __VA_ARGS__; }
#define __LW_REAL(Real) Real
#define __LW_VOID(Real) void
#define __LW_XYZW(Real) (Real x, Real y, Real z, Real w)
#define __LW_NX(Real) (int order, Real x)
#define __LW_SINCOS(Real) (Real x, Real * sine, Real * cosine)
#define __LW_ARRAY(Real) (int count, const Real *values)
#define __LW_EXTRA_BOTH(...) __LW_EXTRA(__LW_WEAK_BOTH, __LW_REAL, __VA_ARGS__)

// Some C libraries have the next ones. So the device has functions of its own, which a caller on
// the device prefers to the host's.
#define __LW_EXTRA_BUILTIN(name, ...)                                                              \
  __LW_REAL_BUILTINS(name, __LW_X)                                                                 \
  __LW_EXTRA(__LW_WEAK, __LW_REAL, name, __LW_X,                                                   \
             if constexpr (sizeof x == 4) return __nv_##name##f(x);                                \
             else return __nv_##name(x))                                                           \
  __LW_EXTRA(__LW_WEAK_HOST, __LW_REAL, name, __LW_X, return __VA_ARGS__)

static inline double __lw_sinpi(double x) {
  const double turn = remainder(x, 2.0), folded = fmin(fabs(turn), 1 - fabs(turn));
  return copysign(sinl(M_PIl * folded), folded == 0 ? x : turn);
}
static inline double __lw_cospi(double x) { return sinl(M_PIl * (0.5L - fabs(remainder(x, 2.0)))); }

__LW_EXTRA_BUILTIN(rsqrt, 1 / sqrt(double(x)))
__LW_EXTRA_BUILTIN(sinpi, __lw_sinpi(x))
__LW_EXTRA_BUILTIN(cospi, __lw_cospi(x))
__LW_EXTRA_BUILTIN(exp10, pow(10.0, double(x)))
__LW_EXTRA(__LW_WEAK, __LW_VOID, sincos, __LW_SINCOS, *sine = sin(x), *cosine = cos(x))
__LW_WEAK_HOST void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }

#define __LW_EXTRA_BESSEL(name, parameters, ...)                                                   \
  __LW_EXTRA(__LW_WEAK, __LW_REAL, name, parameters, return __VA_ARGS__)
__LW_EXTRA_BESSEL(j0, __LW_X, __lw_bessel_j(0, x))
__LW_EXTRA_BESSEL(j1, __LW_X, __lw_bessel_j(1, x))
__LW_EXTRA_BESSEL(jn, __LW_NX, __lw_bessel_j(order, x))
__LW_EXTRA_BESSEL(y0, __LW_X, __lw_bessel_y(0, x))
__LW_EXTRA_BESSEL(y1, __LW_X, __lw_bessel_y(1, x))
__LW_EXTRA_BESSEL(yn, __LW_NX, __lw_bessel_y(order, x))
__LW_EXTRA_BOTH(cyl_bessel_i0, __LW_X, return __lw_bessel_i(0, x))
__LW_EXTRA_BOTH(cyl_bessel_i1, __LW_X, return __lw_bessel_i(1, x))

__LW_EXTRA_BOTH(erfcx, __LW_X, return __lw_erfcx(x))
__LW_EXTRA_BOTH(erfinv, __LW_X, return __lw_erfinv<sizeof x / 4>(x, 1 - fabs(double(x))))
__LW_EXTRA_BOTH(erfcinv, __LW_X, return __lw_erfcinv<sizeof x / 4>(x))
__LW_EXTRA_BOTH(normcdf, __LW_X, return __lw_normcdf(x))
__LW_EXTRA_BOTH(normcdfinv, __LW_X, return 0 - M_SQRT2 * __lw_erfcinv<sizeof x / 4>(2.0 * x))

template <class _Real> __LW_BOTH double __lw_norm(int count, const _Real *values) {
  double length = 0;
  for (int index = 0; index < count; ++index)
    length = hypot(length, double(values[index]));
  return length;
}

__LW_EXTRA(__LW_WEAK_BOTH, __LW_VOID, sincospi, __LW_SINCOS, *sine = sinpi(x), *cosine = cospi(x))
__LW_EXTRA_BOTH(fdivide, __LW_XY, return x / y)
__LW_EXTRA_BOTH(rcbrt, __LW_X, return 1 / cbrt(x))
__LW_EXTRA_BOTH(rhypot, __LW_XY, return 1 / hypot(x, y))
__LW_EXTRA_BOTH(norm3d, __LW_XYZ, return hypot(hypot(x, y), z))
__LW_EXTRA_BOTH(rnorm3d, __LW_XYZ, return 1 / hypot(hypot(x, y), z))
__LW_EXTRA_BOTH(norm4d, __LW_XYZW, return hypot(hypot(x, y), hypot(z, w)))
__LW_EXTRA_BOTH(rnorm4d, __LW_XYZW, return 1 / hypot(hypot(x, y), hypot(z, w)))
__LW_EXTRA_BOTH(norm, __LW_ARRAY, return __lw_norm(count, values))
__LW_EXTRA_BOTH(rnorm, __LW_ARRAY, return 1 / __lw_norm(count, values))
