// Complex numbers, as vectors of a real and an imaginary part. This is C as well as C++.
#pragma once

#include "lanewise/Vectors.h"

#include <math.h>

// Code tests this to learn whether it has the types.
#define CU_COMPLEX_H_

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __LW_COMPLEX(Complex, Real, f)                                                             \
  __LW_BOTH Complex make_##Complex(Real real, Real imaginary) {                                    \
    return make_##Real##2(real, imaginary);                                                        \
  }                                                                                                \
  __LW_BOTH Real cuCreal##f(Complex a) { return a.x; }                                             \
  __LW_BOTH Real cuCimag##f(Complex a) { return a.y; }                                             \
  __LW_BOTH Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                               \
  __LW_BOTH Complex cuConj##f(Complex a) { return make_##Complex(a.x, -a.y); }                     \
  __LW_BOTH Complex cuCadd##f(Complex a, Complex b) {                                              \
    return make_##Complex(a.x + b.x, a.y + b.y);                                                   \
  }                                                                                                \
  __LW_BOTH Complex cuCsub##f(Complex a, Complex b) {                                              \
    return make_##Complex(a.x - b.x, a.y - b.y);                                                   \
  }                                                                                                \
  __LW_BOTH Complex cuCmul##f(Complex a, Complex b) {                                              \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                           \
  }                                                                                                \
  __LW_BOTH Complex cuCfma##f(Complex a, Complex b, Complex c) {                                   \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);               \
  }                                                                                                \
  /* Scaling the divisor keeps its squares from overflowing. */                                    \
  __LW_BOTH Complex cuCdiv##f(Complex a, Complex b) {                                              \
    const Real size = fabs##f(b.x) + fabs##f(b.y), x = b.x / size, y = b.y / size;                 \
    const Real divisor = b.x * x + b.y * y;                                                        \
    return make_##Complex((a.x * x + a.y * y) / divisor, (a.y * x - a.x * y) / divisor);           \
  }
__LW_COMPLEX(cuFloatComplex, float, f)
__LW_COMPLEX(cuDoubleComplex, double, )

__LW_BOTH cuComplex make_cuComplex(float real, float imaginary) {
  return make_float2(real, imaginary);
}
__LW_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_double2(a.x, a.y);
}
__LW_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_float2((float)a.x, (float)a.y);
}
