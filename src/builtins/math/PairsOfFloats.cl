// Pairs.h in f32.
typedef float Real;
typedef int Bits;
enum { FRACTION = 23, BIAS = 127, LOG_TERMS = 5, EXP_TERMS = 8 };
#define F F32
#include "Pairs.h"

static float wholePower(float x, int n) {
  const float result = powerOf(fabs(x), pairOf(n));
  return n & 1 ? copysign(result, x) : result;
}

float pow_f32(float, float) __asm__("lw.pow.f32");
F32(pown, float x, int n) { return RARELY(abs(n) > 1 << 24) ? wholePower(x, n) : pow_f32(x, n); }
