// The rounding intrinsics give what the host's processor does in the same mode, also where results
// cancel, overflow or underflow.
// RUN: lanewise-nvcc %s -o %t && %t | diff - <(echo 'compared 1120000')
#include "Inputs/Expect.h"

#include <cfenv>
#include <limits>

constexpr int count = 20000, operations = 7;

template <class Real> struct Case {
  Real x, y, z, results[4][operations];
};

#define IN_MODE(mode, letter, fma)                                                                 \
  {__##letter##add_##mode(x, y), __##letter##sub_##mode(x, y), __##letter##mul_##mode(x, y),       \
   __##letter##div_##mode(x, y), __##letter##rcp_##mode(x),    __##letter##sqrt_##mode(x),         \
   fma##_##mode(x, y, z)}
#define KERNEL(Real, ...)                                                                          \
  __global__ void compute(Case<Real> *cases) {                                                     \
    Case<Real> &own = cases[blockIdx.x * blockDim.x + threadIdx.x];                                \
    const Real x = own.x, y = own.y, z = own.z;                                                    \
    own = {x,                                                                                      \
           y,                                                                                      \
           z,                                                                                      \
           {IN_MODE(rn, __VA_ARGS__), IN_MODE(rz, __VA_ARGS__), IN_MODE(ru, __VA_ARGS__),          \
            IN_MODE(rd, __VA_ARGS__)}};                                                            \
  }
KERNEL(float, f, __fmaf)
KERNEL(double, d, __fma)

__global__ void unfused(float x) { EXPECT(__fadd_rn(__fmul_rn(x, x), -(1 + 0x1p-11f)) == 0); }

std::mt19937_64 engine;

/// Short fractions make ties and exact results likely.
template <class Real> Real draw() {
  using Limits = std::numeric_limits<Real>;
  const Real edges[] = {0, 1, Limits::max(), Limits::min(), Limits::denorm_min(), INFINITY, NAN};
  const int digits = engine() % 2 ? Limits::digits : 1 + engine() % Limits::digits;
  const int reach = engine() % 2 ? 40 : Limits::max_exponent + Limits::digits;
  const Real size = engine() % 5 == 0 ? edges[engine() % 7]
                                      : std::ldexp(Real(engine() >> (64 - digits)),
                                                   int(engine() % (2 * reach)) - reach - digits);
  return engine() % 2 ? size : -size;
}

template <class Real> int compare() {
  Case<Real> *cases = managed<Case<Real>>(count);
  for (int index = 0; index < count; ++index) {
    const Real x = draw<Real>(), y = index % 16 == 1 ? -x : draw<Real>();
    cases[index] = {x, y, index % 4 ? draw<Real>() : -x * y};
  }
  compute<<<count / 100, 100>>>(cases);
  finish();
  int compared = 0;
  const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  for (int mode = 0; mode < 4; ++mode) {
    fesetround(modes[mode]);
    for (int index = 0; index < count; ++index) {
      const volatile Real x = cases[index].x, y = cases[index].y, z = cases[index].z;
      const volatile Real wanted[] = {x + y, x - y, x * y, x / y, 1 / x, sqrt(x), fma(x, y, z)};
      for (int operation = 0; operation < operations; ++operation, ++compared)
        if (const Real got = cases[index].results[mode][operation]; !same(got, wanted[operation]))
          printf("operation %d in mode %d of %a %a %a gives %a, not %a\n", operation, mode, x, y, z,
                 got, wanted[operation]);
    }
  }
  fesetround(FE_TONEAREST);
  return compared;
}

int main() {
  unfused<<<1, 1>>>(1 + 0x1p-12f);
  printf("compared %d\n", compare<float>() + compare<double>());
}
