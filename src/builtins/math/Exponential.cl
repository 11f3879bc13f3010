// Exponentials, logarithms and powers in f32.
#include "Common.h"
#include "SpecialCases.h"

/// Adding this rounds to an integer n, and leaves n plus twice the exponent bias in the low bits.
#define SCALE_SHIFT (SHIFT + 254)

/// x * 2^n for |n| up to 250, in two steps so that the result can overflow or be denormal.
static float scale(float x, float shifted) {
  const uint first = as_uint(shifted) >> 1 << 23;
  return x * as_float(first) * as_float((as_uint(shifted) << 23) - first);
}

/// 2^r for |r| up to 1/2.
static float exp2Near0(float r) {
  return POLYNOMIAL(r, 1, 0x1.62e42ap-1f, 0x1.ebf9bcp-3f, 0x1.c6b752p-5f, 0x1.3cea88p-7f,
                    0x1.5bba14p-10f);
}

F32(exp, float x) {
  x = atMost(atLeast(x, -104.5f), 89);
  const float shifted = fused(x, M_LOG2E_F, SCALE_SHIFT), n = shifted - SCALE_SHIFT;
  const float r = fused(n, 0x1.05c61p-29f, fused(n, -0x1.62e43p-1f, x));
  return scale(POLYNOMIAL(r, 1, 0x1.fffff6p-1f, 0x1.fffdc6p-2f, 0x1.555a6ap-3f, 0x1.573a54p-5f,
                          0x1.0fa834p-7f),
               shifted);
}

F32(exp2, float x) {
  x = atMost(atLeast(x, -151), 129);
  const float shifted = x + SCALE_SHIFT;
  return scale(exp2Near0(x - (shifted - SCALE_SHIFT)), shifted);
}

F32(exp10, float x) {
  x = atMost(atLeast(x, -46), 39);
  const float shifted = fused(x, 0x1.a934fp+1f, SCALE_SHIFT), n = shifted - SCALE_SHIFT;
  const float r = fused(n, 0x1.ec10cp-27f, fused(n, -0x1.344136p-2f, x));
  return scale(POLYNOMIAL(r, 1, 0x1.26bb1cp+1f, 0x1.53524ap+1f, 0x1.046f68p+1f, 0x1.2bd9d8p+0f,
                          0x1.1584b6p-1f, 0x1.a68b9p-3f),
               shifted);
}

/// Scales in one step: below 2^-126.5 the result is zero, and above 2^127.5 infinite.
F32(native_exp2, float x) {
  x = atMost(atLeast(x, -127), 128);
  const float shifted = x + (SHIFT + 127);
  return exp2Near0(x - (shifted - (SHIFT + 127))) * as_float(as_uint(shifted) << 23);
}

F32(native_exp, float x) { return native_exp2_f32(x * M_LOG2E_F); }
F32(native_exp10, float x) { return native_exp2_f32(x * 0x1.a934fp+1f); }

/// With q = e^2x - 1, tanh x = q / (q + 2).
F32(tanh, float x) {
  const float twice = 2 * atMost(magnitude(x), 10);
  const float shifted = fused(twice, M_LOG2E_F, SHIFT + 127), n = shifted - (SHIFT + 127);
  const float r = fused(n, -M_LN2_F, twice);
  const float power = as_float(as_uint(shifted) << 23);
  const float q = fused(power,
                        fused(r * r,
                              POLYNOMIAL(r, 0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f,
                                         0x1.122768p-7f, 0x1.6bec08p-10f),
                              r),
                        power - 1);
  return flipSign(q / (q + 2), signOf(x));
}

/// From 1 on, erfc falls so fast that its logarithm needs only a rough polynomial. At 4 it is
/// negligible beside 1.
F32(erf, float x) {
  const float size = atMost(magnitude(x), 4);
  const float small = multiplyAdd(size,
                                  POLYNOMIAL(size * size, 0x1.06eba2p-3f, -0x1.812674p-2f,
                                             0x1.ce093ap-4f, -0x1.b5a31p-6f, 0x1.4245a6p-8f,
                                             -0x1.273c4cp-11f),
                                  size);
  const float exponent =
      POLYNOMIAL(size - 1, -0x1.558ec2p+1f, -0x1.e75054p+1f, -0x1.3788d6p+0f, -0x1.df514cp-5f,
                 0x1.a418cep-7f, -0x1.f9db9ep-10f, 0x1.244cbp-13f);
  const float shifted = exponent + (SHIFT + 127);
  const float large = multiplyAdd(-exp2Near0(exponent - (shifted - (SHIFT + 127))),
                                  as_float(as_uint(shifted) << 23), 1);
  return flipSign(size > 1 ? large : small, signOf(x));
}

/// x = (1 + fraction) * 2^exponent, where 1 + fraction is within a factor of sqrt(2) of 1.
typedef struct {
  float fraction, exponent;
} Parts;

static Parts partsOfNormal(float x) {
  const int lowest = as_int(M_SQRT1_2_F), offset = as_uint(x) - lowest;
  return (Parts){as_float((offset & 0x7fffff) + lowest) - 1, offset >> 23};
}

static Parts partsOf(float x) {
  const bool denormal = x < FLT_MIN;
  Parts parts = partsOfNormal(denormal ? x * 0x1p24f : x);
  parts.exponent = denormal ? parts.exponent - 24 : parts.exponent;
  return parts;
}

static bool isPositiveNormal(float x) {
  return as_uint(x) - as_uint(FLT_MIN) < as_uint(INFINITY) - as_uint(FLT_MIN);
}

static float logOfFraction(float f) {
  return fused(f * f,
               POLYNOMIAL(f, -0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.00049ap-2f, 0x1.98d2cp-3f,
                          -0x1.535d3p-3f, 0x1.318526p-3f, -0x1.2504ap-3f, 0x1.65c77cp-4f),
               f);
}

static float logOf(Parts x) { return fused(x.exponent, M_LN2_F, logOfFraction(x.fraction)); }

static float log2Of(Parts x) {
  return fused(x.fraction,
               POLYNOMIAL(x.fraction, 0x1.715476p+0f, -0x1.71547p-1f, 0x1.ec73d8p-2f,
                          -0x1.715c5p-2f, 0x1.26d37p-2f, -0x1.e95ba6p-3f, 0x1.b9ca2ap-3f,
                          -0x1.a87edcp-3f, 0x1.01b672p-3f),
               x.exponent);
}

static float log10Of(Parts x) {
  const float low = fused(x.exponent, -0x1.ec10cp-27f, logOfFraction(x.fraction) * M_LOG10E_F);
  return fused(x.exponent, 0x1.344136p-2f, low);
}

LOGARITHM(F32, float, log)
LOGARITHM(F32, float, log2)
LOGARITHM(F32, float, log10)

/// x^y for a finite x > 0 and a finite y. The logarithm is a sum of two floats, because y
/// multiplies its error. With s = f / (2 + f), ln(1 + f) = 2 atanh s.
static float finitePower(float x, float y) {
  const Parts parts = partsOf(x);
  const float f = parts.fraction, e = parts.exponent, slope = 2 * M_LOG2E_F;
  const float inverse = 1 / (2 + f), s = f * inverse;
  const float lostFromS = fused(-s, f, fused(s, -2, f)) * inverse;
  const float high = fused(s, slope, e);
  float low = fused(lostFromS, slope, fused(s, slope, e - high));
  low = fused(s, POLYNOMIAL(s * s, 0x1.4ae0cp-25f, 0x1.ec70d2p-1f, 0x1.274c5cp-1f, 0x1.b94a0cp-2f),
              low);

  const float shifted = atMost(atLeast(fused(y, low, y * high), -152), 129) + SCALE_SHIFT;
  const float r = fused(y, low, fused(y, high, SCALE_SHIFT - shifted));
  return scale(exp2Near0(atLeast(r, -1)), shifted);
}

static bool isOrdinaryPower(float x, float y) {
  return (as_uint(x) - 1 < as_uint(FLT_MAX)) & (magnitude(y) < INFINITY);
}

POWERS(F32, float)

/// Zero and denormals count as 2^-1000, so that any ordinary power of them is zero.
F32(native_powr, float x, float y) {
  return native_exp2_f32(y * (x < FLT_MIN ? -1000 : log2Of(partsOfNormal(x))));
}
