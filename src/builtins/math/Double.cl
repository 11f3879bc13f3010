// The common functions in f64. libclc's versions are slower: they read tables, or always do the
// full argument reduction.
#include "Common.h"
#include "SpecialCases.h"

/// Adding this rounds a double below 2^51 to an integer, which is then in the low bits.
#define WIDE_SHIFT 0x1.8p52
/// The same, with twice the exponent bias added to the integer.
#define SCALE_SHIFT (WIDE_SHIFT + 2046)
/// What ln 2 loses as a double.
#define LN2_REST 0x1.abc9e3b39803fp-56

/// e^r * 2^n for |r| up to ln 2 / 2, in two steps so that the result can overflow or be denormal.
static double scaledExp(double r, double shifted) {
  const double power =
      POLYNOMIAL(r, 1, 1, 0x1.0000000000001p-1, 0x1.5555555555557p-3, 0x1.5555555553d2bp-5,
                 0x1.11111111100b6p-7, 0x1.6c16c178a1c27p-10, 0x1.a01a01abfcb4fp-13,
                 0x1.a019b8b843bafp-16, 0x1.71de01f008d38p-19, 0x1.2891ea1f3dfc8p-22,
                 0x1.af4e71a5813d4p-26);
  const ulong first = as_ulong(shifted) >> 1 << 52;
  return power * as_double(first) * as_double((as_ulong(shifted) << 52) - first);
}

F64(exp, double x) {
  x = atMost(atLeast(x, -746), 710);
  const double shifted = fused(x, M_LOG2E, SCALE_SHIFT), n = shifted - SCALE_SHIFT;
  return scaledExp(fused(n, -LN2_REST, fused(n, -M_LN2, x)), shifted);
}

F64(exp2, double x) {
  x = atMost(atLeast(x, -1076), 1025);
  const double shifted = x + SCALE_SHIFT;
  return scaledExp((x - (shifted - SCALE_SHIFT)) * M_LN2, shifted);
}

F64(exp10, double x) {
  x = atMost(atLeast(x, -324), 309);
  const double shifted = fused(x, M_LN10 / M_LN2, SCALE_SHIFT), n = shifted - SCALE_SHIFT;
  const double r = fused(n, 0x1.9dc1da994fd21p-59, fused(n, -0x1.34413509f79ffp-2, x));
  return scaledExp(r * M_LN10, shifted);
}

/// x = (1 + fraction) * 2^exponent, where 1 + fraction is within a factor of sqrt(2) of 1.
typedef struct {
  double fraction, exponent;
} Parts;

/// AVX2 can neither convert a `long` nor shift it with its sign, so the exponent stays biased until
/// it is in the low bits of a double.
static Parts partsOfNormal(double x) {
  const ulong lowest = as_ulong(M_SQRT1_2), offset = as_ulong(x) + (as_ulong(1.0) - lowest);
  return (Parts){as_double((offset & 0xfffffffffffff) + lowest) - 1,
                 as_double(offset >> 52 | as_ulong(0x1p52)) - (0x1p52 + 1023)};
}

static Parts partsOf(double x) {
  const bool denormal = x < DBL_MIN;
  Parts parts = partsOfNormal(denormal ? x * 0x1p54 : x);
  parts.exponent = denormal ? parts.exponent - 54 : parts.exponent;
  return parts;
}

static bool isPositiveNormal(double x) { return (x >= DBL_MIN) & (x < INFINITY); }

/// With s = f / (2 + f), ln(1 + f) = 2 atanh s. Its first term is taken as 2s = f - sf, so that the
/// error of s counts for little.
static double logOfFraction(double f) {
  const double s = f / (2 + f), z = s * s;
  const double series = POLYNOMIAL(z, 0x1.5555555555558p-1, 0x1.999999999527ep-2,
                                   0x1.2492492dfb1eap-2, 0x1.c71c62da30b67p-3, 0x1.7462b79b52148p-3,
                                   0x1.39fe065f9a7c5p-3, 0x1.2b5c54b79ebe5p-3);
  return multiplyAdd(s, multiplyAdd(z, series, -f), f);
}

static double logOf(Parts x) { return fused(x.exponent, M_LN2, logOfFraction(x.fraction)); }
static double log2Of(Parts x) { return fused(logOfFraction(x.fraction), M_LOG2E, x.exponent); }

static double log10Of(Parts x) {
  const double low = fused(logOfFraction(x.fraction), M_LOG10E, x.exponent * -0x1.9dc1da994fd21p-59);
  return fused(x.exponent, 0x1.34413509f79ffp-2, low);
}

LOGARITHM(F64, double, log)
LOGARITHM(F64, double, log2)
LOGARITHM(F64, double, log10)

/// x^y for a finite x > 0. The logarithm is a sum of two doubles, because y multiplies its error.
/// It is e ln 2 + 2s + 2s^3 / 3 + ..., and the rounding errors of these three terms go to `low`.
static double finitePower(double x, double y) {
  const Parts parts = partsOf(x);
  const double f = parts.fraction, e = parts.exponent, twoThirds = 2.0 / 3;
  const double inverse = 1 / (2 + f), s = f * inverse, z = s * s, cube = s * z;
  const double lostFromS = fused(-s, f, multiplyAdd(s, -2, f)) * inverse;
  const double lostFromCube = multiplyAdd(s, fused(s, s, -z), fused(s, z, -cube));
  const double ofFraction = fused(cube, twoThirds, 2 * s);
  // This part of ln 2 has so few bits that its product with any exponent is exact.
  const double ln2 = 0x1.62e42fefa38p-1, ofExponent = e * ln2, high = ofExponent + ofFraction;

  double low = fused(cube, twoThirds, 2 * s - ofFraction) + (ofExponent - high + ofFraction);
  low = multiplyAdd(e, M_LN2 - ln2 + LN2_REST, multiplyAdd(lostFromCube, twoThirds, low));
  low = multiplyAdd(lostFromS, POLYNOMIAL(z, 2, 2, 2), low);
  low = multiplyAdd(cube,
                    POLYNOMIAL(z, 0x1.5555555555555p-55, 0x1.999999999999fp-2, 0x1.249249248e4e1p-2,
                               0x1.c71c71d7f796ep-3, 0x1.745d09e79820bp-3, 0x1.3b18bb30f96acp-3,
                               0x1.10186a03fb418p-3, 0x1.087b8fefd62ecp-3),
                    low);

  // The products must not overflow. Past 2^70, every exponent gives 0, 1 or infinity.
  y = atMost(atLeast(y, -0x1p70), 0x1p70);
  const double product = y * high, rest = multiplyAdd(y, low, fused(y, high, -product));
  const double shifted = fused(atMost(atLeast(product + rest, -746), 710), M_LOG2E, SCALE_SHIFT);
  const double n = shifted - SCALE_SHIFT;
  const double r = fused(n, -M_LN2, product) + multiplyAdd(n, -LN2_REST, rest);
  return scaledExp(atMost(atLeast(r, -1), 1), shifted);
}

static bool isOrdinaryPower(double x, double y) {
  return (x > 0) & (x < INFINITY) & (fabs(y) < INFINITY);
}

POWERS(F64, double)

/// Up to here, three doubles hold enough of pi to reduce an argument.
#define LARGEST_SMALL 0x1p30

static double flipWideSign(double x, ulong signBit) { return as_double(as_ulong(x) ^ signBit); }

/// The three parts of pi / 2 have the same sign, which keeps that of a zero.
static _Complex double sincosOfSmall(double x) {
  const double shifted = fused(x, M_2_PI, WIDE_SHIFT), n = shifted - WIDE_SHIFT;
  const double angle =
      fused(n, -0x1.c1cd129024e08p-107, fused(n, -0x1.1a62633145c06p-54, fused(n, -M_PI_2, x)));
  const double square = angle * angle;
  const double sine =
      angle * POLYNOMIAL(square, 1, -0x1.5555555555555p-3, 0x1.1111111110bb1p-7,
                         -0x1.a01a019e83622p-13, 0x1.71de37962729bp-19, -0x1.ae600a97f7e83p-26,
                         0x1.5e0af2759efd2p-33);
  const double cosine = POLYNOMIAL(
      square, 1, -0.5, 0x1.5555555555551p-5, -0x1.6c16c16c15d75p-10, 0x1.a01a019de0c0bp-16,
      -0x1.27e4f8e43e2acp-22, 0x1.1eea7ed4345aap-29, -0x1.8ff9a378d7e64p-37);
  const ulong odd = as_ulong(shifted) << 63, opposite = as_ulong(shifted) >> 1 << 63;
  return __builtin_complex(flipWideSign(odd ? cosine : sine, opposite),
                           flipWideSign(odd ? sine : cosine, opposite ^ odd));
}

DEFINE(_Complex double, "lw.sincos.f64", sincos_f64, double x) {
  if (RARELY(fabs(x) > LARGEST_SMALL)) {
    double cosine;
    const double sine = sincos(x, &cosine);
    return __builtin_complex(sine, cosine);
  }
  return sincosOfSmall(x);
}

F64(sin, double x) { return __real__ sincos_f64(x); }
F64(cos, double x) { return __imag__ sincos_f64(x); }

F64(tan, double x) {
  if (RARELY(fabs(x) > LARGEST_SMALL))
    return tan(x);
  const _Complex double both = sincosOfSmall(x);
  return __real__ both / __imag__ both;
}
