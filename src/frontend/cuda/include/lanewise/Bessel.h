// Bessel functions of integer order. Numbers in brackets are those of formulas in Abramowitz and
// Stegun's Handbook of Mathematical Functions.
#pragma once

#include "Math.h"

#include <math.h>

/// From here on, 24 terms of the asymptotic series reach the precision of a double.
static constexpr double __lw_bessel_far = 25;
/// Up to here, the first term of the power series does.
static constexpr double __lw_bessel_near = 1e-9;

struct __lw_bessel_pair {
  double j, y;
};

/// The ratio of the term `index` of the asymptotic series to the one before it.
__LW_BOTH double __lw_hankel_ratio(int order, int index, double x) {
  return (4 * order * order - (2 * index - 1) * (2 * index - 1)) / (8.0 * index) / x;
}

/// J and Y of order 0 or 1, by Hankel's expansion [9.2.5, 9.2.6].
__LW_WEAK __lw_bessel_pair __lw_hankel(int order, double x) {
  if (isinf(x))
    return {0, 0};
  double even = 1, odd = 0, term = 1;
  for (int index = 1; index < 24; index += 2) {
    odd += term *= __lw_hankel_ratio(order, index, x);
    even += term *= -__lw_hankel_ratio(order, index + 1, x);
  }
  // The phase is x - (2 order + 1) pi / 4, and subtracting would lose its low bits.
  const double sum = sin(x) + cos(x), difference = sin(x) - cos(x);
  const double cosine = order ? difference : sum, sine = order ? -sum : difference;
  const double scale = M_2_SQRTPI / 2 / sqrt(x);
  return {scale * (even * cosine - odd * sine), scale * (even * sine + odd * cosine)};
}

struct __lw_miller_result {
  double j, y0, y1;
};

/// J of any order by Miller's backward recurrence, normalized by [9.1.46]. The same values give Y
/// of the orders 0 and 1, by Neumann's series [9.1.88] and its derivative.
__LW_WEAK __lw_miller_result __lw_miller(int order, double x) {
  const double turning = fmax(double(order), x);
  double above = 0, here = 1, wanted = 0, total = 0, sum0 = 0, sum1 = 0;
  for (long index = 2 * long(turning / 2 + 3 * sqrt(turning) + 7); index > 0; index -= 2) {
    const double odd = 2 * index / x * here - above;
    const double weight = (index & 2 ? -2.0 : 2.0) / index;
    wanted = index == order ? here : index - 1 == order ? odd : wanted;
    total += 2 * here, sum0 += weight * here, sum1 += weight * (odd - above);
    here = 2 * (index - 1) / x * odd - here, above = odd;
    const double scale = fabs(here) > 1e100 ? ldexp(1.0, -332) : 1;
    above *= scale, here *= scale, wanted *= scale, total *= scale, sum0 *= scale, sum1 *= scale;
  }
  total += here;
  const double logarithm = log(x / 2) + 0.57721566490153286;
  return {(order ? wanted : here) / total, M_2_PI * (logarithm * here - 2 * sum0) / total,
          M_2_PI * (logarithm * above - here / x + sum1) / total};
}

/// The forward recurrence [9.1.27], which is stable for Y, and for J while the order is below x.
__LW_WEAK double __lw_bessel_climb(int order, double x, double zeroth, double first) {
  for (int index = 1; index < order && !isinf(first); ++index) {
    const double next = 2.0 * index / x * first - zeroth;
    zeroth = first, first = next;
  }
  return order ? first : zeroth;
}

__LW_WEAK double __lw_bessel_j(int order, double x) {
  if (order < 0 || isnan(x))
    return __builtin_nan("");
  const double size = fabs(x);
  double value = 1;
  if (size < __lw_bessel_near)
    for (int index = 0; index < order && value != 0; ++index)
      value *= size / 2 / (index + 1);
  else if (size >= __lw_bessel_far && size > order)
    value = __lw_bessel_climb(order, size, __lw_hankel(0, size).j, __lw_hankel(1, size).j);
  else
    value = __lw_miller(order, size).j;
  return order % 2 && signbit(x) ? -value : value;
}

__LW_WEAK double __lw_bessel_y(int order, double x) {
  if (order < 0 || !(x >= 0))
    return __builtin_nan("");
  if (x < __lw_bessel_near)
    return __lw_bessel_climb(order, x, M_2_PI * (log(x) - 0.11593151565841245), -M_2_PI / fabs(x));
  if (x >= __lw_bessel_far)
    return __lw_bessel_climb(order, x, __lw_hankel(0, x).y, __lw_hankel(1, x).y);
  const __lw_miller_result low = __lw_miller(0, x);
  return __lw_bessel_climb(order, x, low.y0, low.y1);
}

/// I of order 0 or 1, by its power series [9.6.10] or its asymptotic one [9.7.1].
__LW_WEAK_BOTH double __lw_bessel_i(int order, double x) {
  const double size = fabs(x);
  double sum = 1;
  if (size < __lw_bessel_far) {
    for (int index = 48; index > 0; --index)
      sum = 1 + sum * size / (4 * index * (index + order)) * size;
    return order ? sum * x / 2 : sum;
  }
  for (int index = 24; index > 0; --index)
    sum = 1 - sum * __lw_hankel_ratio(order, index, size);
  // The result is finite a little further than exp is.
  const double root = exp(size / 2);
  const double value = isinf(x) ? size : sum * root / sqrt(2 * M_PI * fmin(size, 1e4)) * root;
  return order ? copysign(value, x) : value;
}
