// Logarithms and exponentials in double-word arithmetic, where a number is an unevaluated sum of
// two floats, and the functions that are built on them. They use no lookup table, because that
// would cost a gather on a CPU and a copy for each work-item on Vulkan.
//
// The file that includes this defines the format: Real, its Bits as a signed integer, FRACTION,
// BIAS, the macro F that defines a builtin, and how many terms each series needs.
#include "Common.h"

#define asReal(bits) __builtin_astype((Bits)(bits), Real)
#define asBits(x) __builtin_astype(x, Bits)
#define SMALLEST_NORMAL asReal((Bits)1 << FRACTION)

/// A number with twice the precision.
typedef struct {
  Real high, low;
} Pair;

/// A constant of up to 106 bits, as two doubles.
#define PAIR(high, low) ((Pair){high, (high) - (Real)(high) + (low)})
#define THIRD PAIR(0x1.5555555555555p-2, 0x1.5555555555555p-56)

/// The first part has so few bits that its product with any exponent is exact.
#define LN2_HIGH ((Real)(FRACTION > 23 ? 0x1.62e42fefa38p-1 : 0x1.62e4p-1))
#define LN2_LOW ((Real)(M_LN2 - LN2_HIGH + 0x1.abc9e3b39803fp-56))

static Pair exactSum(Real a, Real b) {
  const Real sum = a + b, fromB = sum - a;
  return (Pair){sum, (a - (sum - fromB)) + (b - fromB)};
}

/// The exact sum by Dekker's Fast2Sum, which requires |a| >= |b|.
static Pair orderedSum(Real a, Real b) { return (Pair){a + b, b - ((a + b) - a)}; }
static Pair exactProduct(Real a, Real b) { return (Pair){a * b, fused(a, b, -(a * b))}; }

static Pair times(Pair a, Pair b) {
  const Pair product = exactProduct(a.high, b.high);
  return (Pair){product.high, product.low + multiplyAdd(a.high, b.low, a.low * b.high)};
}

static Real powerOfTwo(int n) { return asReal((Bits)(n + BIAS) << FRACTION); }
static bool isFinitePositive(Real x) { return (x > 0) & (x < INFINITY); }

/// For a finite x > 0. With x = (1 + f) * 2^k and s = f / (2 + f), ln(1 + f) = 2 atanh s. A power
/// multiplies the error, and so needs the cubic term as a pair too.
static Pair logOf(Real x, bool forPower) {
  const bool denormal = x < SMALLEST_NORMAL;
  const Bits lowest = asBits((Real)M_SQRT1_2);
  const Bits offset = asBits(denormal ? x * (Real)0x1p54 : x) - lowest;
  const Real k = (int)(offset >> FRACTION) - (denormal ? 54 : 0);
  const Real f = asReal((offset & (((Bits)1 << FRACTION) - 1)) + lowest) - 1;
  const Real inverse = 1 / (2 + f), s = f * inverse, z = s * s;
  const Real lostFromS = fused(-s, f, f - 2 * s) * inverse;

  Real series = 0;
#pragma unroll
  for (int term = LOG_TERMS; term >= 2; --term)
    series = z * (series + (Real)2 / (2 * term + 1));
  Pair tail = {s * z * (2 * THIRD.high + series), 0};
  if (forPower) {
    Pair factor = orderedSum(2 * THIRD.high, series);
    factor.low += 2 * THIRD.low;
    tail = times(times(exactProduct(s, s), (Pair){s, 0}), factor);
  }
  const Pair ofFraction = orderedSum(2 * s, tail.high);
  const Pair whole = exactSum(k * LN2_HIGH, ofFraction.high);
  const Real low = multiplyAdd(2 * lostFromS, 1 + z, ofFraction.low + tail.low);
  return orderedSum(whole.high, multiplyAdd(k, LN2_LOW, whole.low + low));
}

/// Corrects a logarithm where x is not finite and positive.
static Real fixLogarithm(Real result, Real x) {
  return isFinitePositive(x) ? result : x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

/// e^x = (1 + excess) * 2^n.
typedef struct {
  Pair excess;
  int n;
} Growth;

/// Past the bound every result overflows or is zero. A NaN counts as the lower bound.
static Growth growthOf(Pair x) {
  const Real bound = (BIAS + FRACTION + 8) * M_LN2;
  if (!(fabs(x.high) < bound))
    x = (Pair){x.high > 0 ? bound : -bound, 0};
  const int n = multiplyAdd(x.high, (Real)M_LOG2E, copysign((Real)0.5, x.high));
  const Pair r = exactSum(x.high - n * LN2_HIGH, x.low - n * LN2_LOW);
  Real series = 0, factorial = 1;
#pragma unroll
  for (int term = 2; term <= EXP_TERMS; ++term)
    factorial *= term;
#pragma unroll
  for (int term = EXP_TERMS; term >= 2; factorial /= term--)
    series = multiplyAdd(series, r.high, 1 / factorial);
  return (Growth){{r.high, multiplyAdd(r.high * r.high, series, r.low + r.low * r.high)}, n};
}

/// e^x * 2^shift, scaled in two steps so that the result can overflow or be denormal.
static Real expOf(Growth x, int shift) {
  const Pair sum = orderedSum(1, x.excess.high);
  const int n = x.n + shift;
  return (sum.high + (sum.low + x.excess.low)) * powerOfTwo(n >> 1) * powerOfTwo(n - (n >> 1));
}

/// x^y for x >= 0 and y that is no NaN.
static Real powerOf(Real x, Pair y) {
  const Real result = expOf(growthOf(times(logOf(x, true), y)), 0);
  return isFinitePositive(x) ? result : x != x ? x : (x < 1) == (y.high < 0) ? INFINITY : 0;
}

static Pair pairOf(int n) { return exactSum(n & ~255, n & 255); }

F(rootn, Real x, int n) {
  const Pair divisor = pairOf(n);
  const Real inverse = 1 / divisor.high;
  const Real lost = (fused(-inverse, divisor.high, 1) - inverse * divisor.low) * inverse;
  const Real result = powerOf(fabs(x), (Pair){inverse, lost});
  return n & 1 ? copysign(result, x) : ((n == 0) | (x < 0)) ? NAN : result;
}

F(cbrt, Real x) { return copysign(powerOf(fabs(x), THIRD), x); }

static Real logOfOnePlus(Real x) {
  const Pair sum = exactSum(1, x), result = logOf(sum.high, false);
  return fixLogarithm(x == 0 ? x : result.high + (result.low + sum.low / sum.high), sum.high);
}

F(log1p, Real x) { return logOfOnePlus(x); }

/// Above this, x + sqrt(x^2 +- 1) rounds to 2x.
#define LARGE ((Real)0x1p28)

F(asinh, Real x) {
  const Real size = fabs(x), square = x * x;
  const Real result = logOfOnePlus(size > LARGE ? size : size + square / (1 + sqrt(1 + square)));
  return copysign(size > LARGE ? result - 1 / size + (Real)M_LN2 : result, x);
}

F(acosh, Real x) {
  const Real t = x - 1;
  const Real result = logOfOnePlus(x > LARGE ? t : t + sqrt(multiplyAdd(t, t, 2 * t)));
  return x < 1 ? NAN : x > LARGE ? result + (Real)M_LN2 : result;
}

F(atanh, Real x) {
  const Real size = fabs(x), result = logOfOnePlus(2 * size / (1 - size)) / 2;
  return size > 1 ? NAN : copysign(size < 1 / LARGE ? size : result, x);
}
