// Trigonometric functions and their inverses in f32.
#include "Common.h"

/// Up to this magnitude, pi split into three floats is precise enough for the argument reduction.
#define LARGEST_SMALL 0x1p17f

/// An angle within pi / 4 of 0, and the quarter turns that were taken off it. Only the low two bits
/// of their number are right.
typedef struct {
  float angle;
  uint quarters;
} Reduced;

/// 1 / pi in pieces of 28 bits, whose products with a float are exact as doubles.
static constant double inversePi[] = {0x1.45f306cp-2,  0x1.c9c8828p-30,  0x1.29fc274p-57,
                                      0x1.7d1f534p-85, 0x1.bb81b6cp-114, 0x1.4acc9ep-144,
                                      0x1.0e41078p-171};

/// Payne and Hanek's reduction: whole turns drop out of each product before it is added.
static Reduced reduceLarge(float x) {
  const double scaled = 2 * (double)x;
  double fraction = 0, quarters = 0x1.8p52;
#pragma nounroll
  for (int piece = 0; piece < sizeof inversePi / sizeof *inversePi; ++piece) {
    const double product = scaled * inversePi[piece];
    fraction += product - 4 * __builtin_rint(product / 4);
    const double whole = __builtin_rint(fraction);
    quarters += whole;
    fraction -= whole;
  }
  return (Reduced){fraction * M_PI_2, as_ulong(quarters)};
}

/// The three parts of pi / 2 have the same sign, which keeps that of a zero.
static Reduced reduce(float x) {
  const float shifted = fused(x, M_2_PI_F, SHIFT), n = shifted - SHIFT;
  const float angle =
      fused(n, -0x1.846988p-48f, fused(n, -0x1.4442dp-24f, fused(n, -0x1.921fb4p+0f, x)));
  Reduced reduced = {angle, as_uint(shifted)};
  if (RARELY(magnitude(x) > LARGEST_SMALL))
    reduced = reduceLarge(x);
  return reduced;
}

DEFINE(_Complex float, "lw.sincos.f32", sincos_f32, float x) {
  const Reduced reduced = reduce(x);
  const float square = reduced.angle * reduced.angle;
  const float sine =
      reduced.angle * POLYNOMIAL(square, 1, -0x1.555544p-3f, 0x1.11067ap-7f, -0x1.99024ep-13f);
  const float cosine = POLYNOMIAL(square, 1, -0x1.ffffaap-2f, 0x1.553cb6p-5f, -0x1.64019p-10f);
  const uint odd = reduced.quarters << 31, opposite = reduced.quarters << 30 & SIGN_BIT;
  return __builtin_complex(flipSign(as_int(odd) < 0 ? cosine : sine, opposite),
                           flipSign(as_int(odd) < 0 ? sine : cosine, opposite ^ odd));
}

F32(sin, float x) { return __real__ sincos_f32(x); }
F32(cos, float x) { return __imag__ sincos_f32(x); }

F32(tan, float x) {
  const Reduced reduced = reduce(magnitude(x));
  const float square = reduced.angle * reduced.angle;
  const float result = fused(square * reduced.angle,
                             POLYNOMIAL(square, 0x1.5554bcp-2f, 0x1.1134f4p-3f, 0x1.b49b9ep-5f,
                                        0x1.96f674p-6f, 0x1.42f35p-9f, 0x1.40412ap-7f),
                             reduced.angle);
  const float cotangent = -1 / result;
  return flipSign(reduced.quarters << 31 ? cotangent : result, signOf(x));
}

/// sin(x + phase * pi) for x >= 0, with one polynomial for a half turn. It loses accuracy past
/// LARGEST_SMALL. The bound keeps the result within [-1, 1] past 2^22. The coefficients are nudged
/// a few ULP from the best fit, so that the result reaches 1 but never exceeds it.
static float nativeSine(float x, float phase) {
  x = atMost(x, 0x1p22f);
  const float shifted = phase == 0 ? fused(x, M_1_PI_F, SHIFT) : fused(x, M_1_PI_F, phase) + SHIFT;
  const float n = shifted - SHIFT - phase;
  const float angle =
      fused(n, 0x1.ee59dap-49f, fused(n, 0x1.777a5cp-24f, fused(n, -0x1.921fb6p+1f, x)));
  const float square = angle * angle;
  const float result = fused(
      square * angle,
      POLYNOMIAL(square, -0x1.555548p-3f, 0x1.110e78p-7f, -0x1.9f6218p-13f, 0x1.5cfd3p-19f), angle);
  return flipSign(result, as_uint(shifted) << 31);
}

F32(native_sin, float x) { return flipSign(nativeSine(magnitude(x), 0), signOf(x)); }
F32(native_cos, float x) { return nativeSine(magnitude(x), 0.5f); }

/// The angle of (x, y) for x, y >= 0, given the smaller of the two over the larger.
static float angleOf(float ratio, bool steep) {
  const float square = ratio * ratio;
  const float angle =
      fused(square * ratio,
            POLYNOMIAL(square, -0x1.5552dep-2f, 0x1.991268p-3f, -0x1.1f91p-3f, 0x1.984f06p-4f,
                       -0x1.ed2f24p-5f, 0x1.953e38p-6f, -0x1.3c0cbep-8f),
            ratio);
  // pi / 2 as a float is too large by this much.
  return steep ? M_PI_2_F - (angle + 0x1.777a5cp-25f) : angle;
}

F32(atan, float x) {
  const float size = magnitude(x), inverse = 1 / size;
  return flipSign(angleOf(size > 1 ? inverse : size, size > 1), signOf(x));
}

F32(atan2, float y, float x) {
  const float rise = magnitude(y), run = magnitude(x);
  const bool steep = rise > run;
  const float ratio = (steep ? run : rise) / (steep ? rise : run);
  // Two zeros or two infinities have no ratio.
  const float ofEquals = run == 0 ? 0 : 1;
  const float angle = angleOf(rise == run ? ofEquals : ratio, steep);
  return flipSign(as_int(x) < 0 ? M_PI_F - angle : angle, signOf(y));
}

/// asin |x| up to 1/2, and from there on acos |x| / 2, which is asin sqrt((1 - |x|) / 2).
static float smallAngle(float size) {
  const bool large = size > 0.5f;
  const float square = large ? fused(size, -0.5f, 0.5f) : size * size;
  const float root = __builtin_sqrtf(square), sine = large ? root : size;
  return fused(square * sine,
               POLYNOMIAL(square, 0x1.5555c8p-3f, 0x1.3301e4p-4f, 0x1.747e4ap-5f, 0x1.8c2842p-6f,
                          0x1.596d22p-5f),
               sine);
}

F32(asin, float x) {
  const float angle = smallAngle(magnitude(x));
  return flipSign(magnitude(x) > 0.5f ? fused(angle, -2, M_PI_2_F) : angle, signOf(x));
}

F32(acos, float x) {
  const float angle = flipSign(smallAngle(magnitude(x)), signOf(x));
  return magnitude(x) > 0.5f ? fused(angle, 2, x < 0 ? M_PI_F : 0) : M_PI_2_F - angle;
}
