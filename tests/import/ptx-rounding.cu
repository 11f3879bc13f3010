// PTX's directed rounding gives the same bits as the host's, for all pairs of some hard numbers.
// RUN: lanewise-nvcc %s -o %t && %t
#include <fenv.h>
#include <limits>
#include <vector>

#define BINARY(code, letter) asm(code " %0, %1, %2;" : "=" letter(*out++) : letter(a), letter(b));
#define UNARY(code, letter) asm(code " %0, %1;" : "=" letter(*out++) : letter(a));
#define ALL(suffix, letter)                                                                        \
  BINARY("add" suffix, letter) BINARY("sub" suffix, letter) BINARY("mul" suffix, letter)           \
  BINARY("div" suffix, letter) UNARY("sqrt" suffix, letter) UNARY("rcp" suffix, letter)
#define COMPUTE(Real, type, letter)                                                                \
  __global__ void compute(const Real *numbers, Real *out) {                                        \
    const Real a = numbers[blockIdx.x], b = numbers[threadIdx.x];                                  \
    out += 18 * (blockIdx.x * blockDim.x + threadIdx.x);                                           \
    ALL(".rz" type, letter) ALL(".rp" type, letter) ALL(".rm" type, letter)                        \
  }
COMPUTE(float, ".f32", "f")
COMPUTE(double, ".f64", "d")

template <class Real> int countWrong() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> numbers;
  for (const Real size : {Real(0), Limits::denorm_min(), 3 * Limits::denorm_min(), Limits::min() / 3,
                          Limits::min(), Real(0.1), Real(0.5), Real(1), 1 + Limits::epsilon(), Real(3),
                          Real(1e20), Limits::max() / 3, Limits::max(), Limits::infinity(), Real(NAN)})
    numbers.insert(numbers.end(), {size, -size});
  const size_t count = numbers.size();
  Real *data;
  cudaMallocManaged(&data, (count + 18 * count * count) * sizeof(Real));
  memcpy(data, numbers.data(), count * sizeof(Real));
  compute<<<count, count>>>(data, data + count);
  int wrong = cudaDeviceSynchronize();
  const Real *next = data + count;
  for (const volatile Real a : numbers)
    for (const volatile Real b : numbers)
      for (const int mode : {FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}) {
        fesetround(mode);
        const volatile Real results[] = {a + b, a - b, a * b, a / b, std::sqrt(Real(a)), 1 / a};
        fesetround(FE_TONEAREST);
        for (const Real expected : results)
          if (const Real got = *next++; expected == expected ? memcmp(&got, &expected, sizeof got) : got == got)
            wrong += printf("%a and %a give %a, not %a\n", a, b, got, expected) > 0;
      }
  return wrong;
}

int main() { return countWrong<float>() + countWrong<double>() != 0; }
