// Halves, bfloat16 and fp8 round correctly, on the device and on the host. The reference scales a
// long double so that the format's last digit is the unit, and rounds that to an integer.
// RUN: lanewise-nvcc %s -o %t && %t | diff - <(echo 'compared 1280000')
// A host compiler reads the headers too.
// RUN: c++ -std=c++11 -Wall -Wextra -Werror -fsyntax-only -I%{build}/cuda/include -include cuda_fp8.h \
// RUN:   -include cuComplex.h -xc++ /dev/null
#include "Inputs/Expect.h"

#include <cuda_fp8.h>

using Exact = long double;
using bf16 = __nv_bfloat16;
constexpr int count = 20000, results = 32;

struct Format {
  int digits, leastExponent;
  Exact largest;

  Exact round(Exact x, cudaRoundMode mode = cudaRoundNearest) const {
    if (x == 0 || !std::isfinite(x))
      return x;
    const int unit = std::max(ilogbl(x), leastExponent) + 1 - digits;
    Exact (*const whole[])(Exact) = {rintl, truncl, ceill, floorl};
    const Exact value = ldexpl(whole[mode](ldexpl(x, -unit)), unit);
    const bool overflows =
        mode == cudaRoundNearest || mode == (x > 0 ? cudaRoundPosInf : cudaRoundMinInf);
    return fabsl(value) <= largest ? value : copysignl(overflows ? INFINITY : largest, x);
  }
  Exact saturate(Exact x) const { return round(fabsl(x) > largest ? copysignl(largest, x) : x); }
};
constexpr Format halfFormat{11, -14, 65504}, bf16Format{8, -126, 0x1.fep127L};
constexpr Format e4m3{4, -6, 448}, e5m2{3, -14, 57344};

struct Case {
  double real;
  long long integer;
  unsigned short bits[3];
  float got[results];
};

#define COMPUTE(T, name)                                                                           \
  {                                                                                                \
    const T a = __ushort_as_##name(own.bits[0]), b = __ushort_as_##name(own.bits[1]);              \
    const T values[] = {__float2##name(own.real),                                                  \
                        __float2##name##_rz(own.real),                                             \
                        __float2##name##_ru(own.real),                                             \
                        __float2##name##_rd(own.real),                                             \
                        own.real,                                                                  \
                        own.integer,                                                               \
                        __ll2##name##_rd(own.integer),                                             \
                        __int2##name##_ru(own.integer),                                            \
                        a,                                                                         \
                        a + b,                                                                     \
                        a - b,                                                                     \
                        a * b,                                                                     \
                        a / b,                                                                     \
                        __hmax(a, b),                                                              \
                        __hfma(a, b, __ushort_as_##name(own.bits[2]))};                            \
    for (const T value : values)                                                                   \
      *got++ = value;                                                                              \
  }
__host__ __device__ void compute(Case &own) {
  float *got = own.got;
  COMPUTE(half, half)
  COMPUTE(bf16, bfloat16)
  *got++ = float(__nv_fp8_e4m3(own.real));
  *got++ = float(__nv_fp8_e5m2(own.real));
}
__global__ void computeAll(Case *cases) { compute(cases[blockIdx.x * blockDim.x + threadIdx.x]); }

Exact decode(const Format &format, unsigned bits) {
  const int unit = 1 << (format.digits - 1), exponent = (bits & 0x7fff) / unit, rest = bits % unit;
  const Exact size = exponent == 0x7fff / unit
                         ? (rest ? NAN : INFINITY)
                         : ldexpl(rest + (exponent ? unit : 0),
                                  std::max(exponent, 1) + format.leastExponent - format.digits);
  return bits >> 15 ? -size : size;
}

int compare(const Case &own) {
  std::vector<Exact> wanted;
  for (const Format &f : {halfFormat, bf16Format}) {
    const Exact a = decode(f, own.bits[0]), b = decode(f, own.bits[1]), c = decode(f, own.bits[2]);
    const float single = own.real;
    // An addend too small even for a long double still breaks a tie.
    const Exact sum = a * b + c,
                fused = sum == a * b && c != 0 ? sum + copysignl(sum, c) * 0x1p-60L : sum;
    wanted.insert(wanted.end(),
                  {f.round(single), f.round(single, cudaRoundZero),
                   f.round(single, cudaRoundPosInf), f.round(single, cudaRoundMinInf),
                   f.round(own.real), f.round(own.integer), f.round(own.integer, cudaRoundMinInf),
                   f.round(int(own.integer), cudaRoundPosInf), a, f.round(a + b), f.round(a - b),
                   f.round(a * b), f.round(a / b), a == 0 && b == 0 ? a + b : fmaxl(a, b),
                   f.round(std::isinf(sum) ? sum : fused)});
  }
  wanted.insert(wanted.end(), {e4m3.saturate(own.real), e5m2.saturate(own.real)});
  for (int index = 0; index < results; ++index)
    if (!same(own.got[index], wanted[index]))
      printf("result %d of %a, %lld, %x %x %x is %a, not %La\n", index, own.real, own.integer,
             own.bits[0], own.bits[1], own.bits[2], own.got[index], wanted[index]);
  return results;
}

template <class T, class Pair> __host__ __device__ void operations(T one) {
  const T nan = T(0) / T(0), infinity = one / T(0);
  Pair pair(one, 2.5);
  EXPECT(int(infinity) == INT_MAX && unsigned(-one) == 0 && short(nan) == 0 && int(T(-2.75)) == -2);
  EXPECT((long long)nan == LLONG_MIN && __hisinf(-infinity) == -1 && __hisnan(nan) && !T(-0.0));
  EXPECT(nan != nan && !__hne(nan, one) && __hgeu(nan, one) && __hisnan(__hmin_nan(one, nan)));
  EXPECT(__hadd_sat(one, one) == one && __hmul_sat(nan, one) == T(0));
  EXPECT(__hfma_relu(one, -one, T(0)) == T(0) && __hgt2_mask(pair, Pair(2, 2)) == 0xffff0000);
  EXPECT(pair++ * Pair(2, 4) == Pair(2, 10) && __lowhigh2highlow(pair) == Pair(3.5, 2));
  EXPECT(__hcmadd(Pair(one, 2), Pair(3, 4), Pair(1, 1)) == Pair(-4, 11));
  volatile T shared = one;
  shared = T(3);
  one = shared;
  EXPECT(double(one) == 3);
}

template <class T, class Pair> __global__ void onDevice(T one, Pair *sum) {
  operations<T, Pair>(one);
  EXPECT(hsqrt(one + T(3)) == T(2) && h2exp2(Pair(one, 3)) == Pair(2, 8));
  EXPECT(__shfl_xor_sync(~0U, Pair(threadIdx.x, one), 1) == Pair(threadIdx.x ^ 1, 1));
  atomicAdd(sum, Pair(one, -2));
}

template <class T, class Pair> void testOperations() {
  operations<T, Pair>(1);
  Pair *sum = managed<Pair>(1);
  *sum = Pair(0, 0);
  onDevice<<<4, 32>>>(T(1), sum);
  finish();
  EXPECT(*sum == Pair(128, -256));
}

int main() {
  std::mt19937_64 engine;
  Case *cases = managed<Case>(count);
  // Few digits, give or take a little, make ties and near ties likely.
  const auto digits = [&] {
    return (long long)(engine() & ~0ULL << (50 + engine() % 14)) + engine() % 3 - 1;
  };
  const auto bits = [&] { return (unsigned short)(engine() & ~0U << engine() % 12); };
  for (int index = 0; index < count; ++index) {
    const int reach = index % 2 ? 28 : 155;
    const double edges[] = {0, -0.0, INFINITY, -INFINITY, NAN};
    cases[index] = {index < 5 ? edges[index]
                              : ldexp((long long)digits() >> 10 | index % 3 / 2,
                                      int(engine() % (2 * reach)) - reach - 52),
                    (long long)digits() >> engine() % 64,
                    {bits(), bits(), bits()}};
  }
  computeAll<<<count / 100, 100>>>(cases);
  finish();
  int compared = 0;
  for (int index = 0; index < count; ++index) {
    compared += compare(cases[index]);
    compute(cases[index]);
    compared += compare(cases[index]);
  }
  testOperations<half, half2>();
  testOperations<bf16, nv_bfloat162>();
  EXPECT(__nv_cvt_float_to_fp8(500, __NV_NOSAT, __NV_E4M3) == 0x7f);
  EXPECT(float4(__nv_fp8x4_e5m2(make_float4(1, 2, 3, 1e9))).w == 57344);
  printf("compared %d\n", compared);
}
