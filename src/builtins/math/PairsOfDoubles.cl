// Instantiates Pairs.h for f64, and adds the functions whose f32 versions use a faster method.
typedef double Real;
typedef long Bits;
enum { FRACTION = 52, BIAS = 1023, LOG_TERMS = 11, EXP_TERMS = 13 };
#define F F64
#include "Pairs.h"

double pow_f64(double, double) __asm__("lw.pow.f64");
F64(pown, double x, int n) { return pow_f64(x, n); }

/// e^x - 1, for a result below 2^100.
static double excessOf(Growth x) {
  const double scale = powerOfTwo(clamp(x.n, -100, 100));
  const Pair sum = exactSum(scale - 1, scale * x.excess.high);
  return sum.high + multiplyAdd(scale, x.excess.low, sum.low);
}

/// Above this, e^-x is negligible beside e^x.
#define ONE_SIDED 40

F64(expm1, double x) {
  const Growth growth = growthOf((Pair){x, 0});
  return x != x ? x : copysign(x > ONE_SIDED ? expOf(growth, 0) : excessOf(growth), x);
}

F64(sinh, double x) {
  const Growth growth = growthOf((Pair){fabs(x), 0});
  const double excess = excessOf(growth), small = (excess + excess / (excess + 1)) / 2;
  return x != x ? x : copysign(fabs(x) > ONE_SIDED ? expOf(growth, -1) : small, x);
}

F64(cosh, double x) {
  const double halved = expOf(growthOf((Pair){fabs(x), 0}), -1);
  return x != x ? x : halved + 0.25 / halved;
}

F64(tanh, double x) {
  const double excess = excessOf(growthOf((Pair){2 * atMost(fabs(x), ONE_SIDED / 2), 0}));
  return x != x ? x : copysign(excess / (excess + 2), x);
}
