// CUDA's additions to C's math keep the bounds of docs/cuda-library.md, against long doubles.
// RUN: lanewise-nvcc %s -o %t && %t | diff - <(echo 'compared 56000')
#include "Inputs/Expect.h"

#include <limits>

using Exact = long double;
constexpr int count = 2000;

/// Solves `function(x) = goal` by bisection, for an increasing function.
template <class Function> Exact solve(Function function, Exact goal, Exact low, Exact high) {
  for (int step = 0; step < 75; ++step)
    (function((low + high) / 2) < goal ? low : high) = (low + high) / 2;
  return low;
}
Exact exactErfinv(Exact y) {
  return y * solve([&](Exact t) { return erfl(t * y) / y; }, 1, 0, 7);
}
Exact exactErfcinv(Exact y) {
  return y > 0.5 ? exactErfinv(1 - y) : solve([](Exact x) { return -erfcl(x); }, -y, 0, 28);
}
Exact exactErfcx(Exact x) { return expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x); }

// F(call, exact value, operand for t in (0, 1), ULPs as a float and as a double, least magnitude
// that they are measured at)
#define FUNCTIONS(F)                                                                               \
  F(erfinv(x), exactErfinv(x), 2 * t - 1, 1, 4, 0)                                                 \
  F(erfcinv(x), exactErfcinv(x), 2 * t, 1, 5, 0)                                                   \
  F(erfcinv(x), exactErfcinv(x), pow(Limits::denorm_min(), t), 1, 5, 0)                            \
  F(normcdfinv(x), -sqrtl(2) * exactErfcinv(2 * x), t * t, 1, 6, 0)                                \
  F(normcdf(x), erfcl(-x / sqrtl(2)) / 2, 17 * t - 12, 5, 5, 0)                                    \
  F(erfcx(x), exactErfcx(x), 60 * t - 9, 1, 5, 0)                                                  \
  F(j0(x), j0l(x), 80 * t - 40, 1, 8, 0.5)                                                         \
  F(j1(x), j1l(x), exp(40 * t - 30), 1, 8, 0.5)                                                    \
  F(jn(30, x), jnl(30, x), 80 * t, 1, 16, 0.5)                                                     \
  F(y0(x), y0l(x), exp(40 * t - 30), 1, 8, 0.5)                                                    \
  F(y1(x), y1l(x), 40 * t, 1, 8, 0.5)                                                              \
  F(yn(5, x), ynl(5, x), 40 * t, 1, 16, 0.5)                                                       \
  F(cyl_bessel_i0(x), std::cyl_bessel_il(0, fabsl(x)), 80 * t - 20, 1, 12, 0)                      \
  F(cyl_bessel_i1(x), std::cyl_bessel_il(1, x), 80 * t, 1, 12, 0)

template <class Real> __global__ void compute(Real *values) {
  values += blockIdx.x * blockDim.x + threadIdx.x;
  Real x;
#define COMPUTE(call, ...) x = *values, *values = call, values += count;
  FUNCTIONS(COMPUTE)
}

template <class Real>
int measure(const char *name, Real x, Real got, Exact wanted, int bound, Exact least) {
  const int exponent = ilogbl(fmaxl(fabsl(wanted), least)) + 1 - std::numeric_limits<Real>::digits;
  const double error = fabsl(got - wanted) / ldexpl(1, exponent);
  if (!(error <= bound))
    printf("%s of %zu bytes is off by %.1f ULP at %a\n", name, sizeof x, error, x);
  return 1;
}

template <class Real> int compare() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> operands;
#define DRAW(call, exact, operand, ...)                                                            \
  for (double t = 0.5 / count; t < 1; t += 1.0 / count)                                            \
    operands.push_back(operand);
  FUNCTIONS(DRAW)
  Real *values = managed<Real>(operands.size());
  std::copy(operands.begin(), operands.end(), values);
  compute<<<count / 100, 100>>>(values);
  finish();
  int next = 0;
#define MEASURE(call, exact, operand, floats, doubles, least)                                      \
  for (int end = next + count; next < end;) {                                                      \
    const Exact x = operands[next];                                                                \
    next +=                                                                                        \
        measure<Real>(#call, x, values[next], exact, sizeof(Real) == 4 ? floats : doubles, least); \
  }
  FUNCTIONS(MEASURE)
  return next;
}

__host__ __device__ void edges(double zero) {
  const double one = 1 + zero, infinity = one / zero, sides[] = {2 * one, 3, 6};
  EXPECT(erfinv(-one) == -infinity && isnan(erfinv(2 * one)) && same(erfinv(-zero), -0.0));
  EXPECT(erfcinv(zero) == infinity && erfcinv(2 * one) == -infinity && same(erfcinv(one), 0));
  EXPECT(normcdfinv(zero) == -infinity && same(normcdfinv(one / 2), 0));
  EXPECT(normcdf(-infinity) == 0 && normcdf(infinity) == 1);
  EXPECT(erfcx(infinity) == 0 && erfcx(-infinity) == infinity && erfcx(-27 * one) == infinity);
  EXPECT(j0(zero) == 1 && j0(infinity) == 0 && same(j1(-zero), -0.0) && jn(2, zero) == 0);
  EXPECT(y0(zero) == -infinity && yn(3, zero) == -infinity && isnan(y1(-one)));
  EXPECT(cyl_bessel_i1(-infinity) == -infinity && isfinite(cyl_bessel_i0(713 * one)));
  EXPECT(same(sinpi(-3 * one), -0.0) && same(cospi(2.5 * one), 0) && sinpif(1.5 * one) == -1);
  EXPECT(rsqrtf(4 * one) == 0.5f && rcbrt(8 * one) == 0.5 && fabs(norm(3, sides) - 7) < 1e-14);
  EXPECT(scalbln(one, 1L << 40) == infinity && rnorm4df(one, 1, 1, 1) > 0.4999f);
}
__global__ void edgesOnDevice(double zero) { edges(zero); }

int main() {
  edges(0);
  edgesOnDevice<<<1, 1>>>(0);
  printf("compared %d\n", compare<float>() + compare<double>());
}
