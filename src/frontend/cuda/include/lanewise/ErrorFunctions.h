// The scaled and inverse error functions, and the normal distribution, from `erf` and `erfc`.
#pragma once

#include "Math.h"

#include <math.h>

/// exp(x^2) erfc(x). Where erfc would underflow, its asymptotic series takes over.
__LW_BOTH double __lw_erfcx(double x) {
  __LW_EXACT
  const double square = x * x;
  if (x > 26) {
    double sum = 1;
    for (int odd = 15; odd > 0; odd -= 2)
      sum = 1 - sum * odd / (2 * square);
    return sum * (M_2_SQRTPI / 2) / x;
  }
  // exp magnifies the rounding error of the square, so that is put back to first order.
  const double value = exp(square) * erfc(x);
  return isinf(value) ? value : fma(value, fma(x, x, -square), value);
}

/// The inverse of erf at `value`, given also `rest`, which is 1 - |value| without cancellation.
/// Each of the `_Steps` of Halley's method triples the three digits of a first guess.
template <int _Steps> __LW_BOTH double __lw_erfinv(double value, double rest) {
  if (!(rest > 0))
    return rest == 0 ? value * __builtin_inf() : __builtin_nan("");
  if (rest >= 0.5) {
    const double first = value / M_2_SQRTPI, square = first * first;
    double x = first * (1 + square * (1.0 / 3 + square * (7.0 / 30 + square * (127.0 / 630))));
    for (int step = 0; step < _Steps; ++step) {
      const double newton = (erf(x) - value) * exp(x * x) / M_2_SQRTPI;
      x -= newton / (1 + x * newton);
    }
    return value == 0 ? value : x;
  }
  // The guess is Winitzki's. The equation is log erfc x = log rest, which is nearly a parabola.
  const double goal = log(rest), depth = -goal - log(2 - rest);
  const double shift = 2 / (M_PI * 0.147) - depth / 2;
  double x = sqrt(sqrt(shift * shift + depth / 0.147) - shift);
  for (int step = 0; step < _Steps; ++step) {
    const double scaled = __lw_erfcx(x), slope = M_2_SQRTPI / scaled;
    const double newton = (fma(x, x, goal) - log(scaled)) / slope;
    x -= newton / (1 - newton * (slope / 2 - x));
  }
  return copysign(x, value);
}

template <int _Steps> __LW_BOTH double __lw_erfcinv(double x) {
  return __lw_erfinv<_Steps>(1 - x, x > 1 ? 2 - x : x);
}

/// erfc(-x / sqrt 2) / 2. In the lower tail erfc magnifies the rounding error of its operand, so
/// that is put back to first order.
template <class _Real> __LW_BOTH _Real __lw_normcdf(_Real x) {
  __LW_EXACT
  const _Real high = M_SQRT1_2, low = (M_SQRT1_2 - high) - 4.8336466567264565e-17;
  const _Real operand = -x * high, error = fma(-x, high, -operand) - x * low;
  const _Real value = erfc(operand) / 2;
  return operand > 1 && value > 0 ? fma(value, -2 * operand * error, value) : value;
}
