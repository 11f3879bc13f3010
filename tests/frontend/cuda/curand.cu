// The generators give their published sequences, jumps agree with steps, and the distributions have
// their moments. The kernel counts its threads in out[0], and leaves a failed line in out[1].
// RUN: lanewise run %s --global 8 --local 8 --arg out=zeros:2 --print out | paste -sd ' ' | grep -x '8 0'
// RUN: %{root}/tools/xorwow_jumps.py | diff - %{root}/src/frontend/cuda/include/lanewise/random/XorwowJumps.h
#include <curand_kernel.h>

#define CHECK(condition) atomicMax(out + 1, (condition) ? 0 : __LINE__)

typedef unsigned long long Long;

template <class State> __device__ unsigned first(Long seed, Long subsequence, Long offset) {
  State state;
  curand_init(seed, subsequence, offset, &state);
  return curand(&state);
}

__device__ void published(unsigned *out) {
  // The test vector of Random123 whose counter and key are digits of pi.
  const uint4 words = curand_Philox4x32_10({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
                                           {0xa4093822, 0x299f31d0});
  CHECK(words.x == 0xd16cfe09 && words.y == 0x94fdcceb && words.z == 0x5001e420 && words.w == 0x24126ea1);
  CHECK(first<curandStatePhilox4_32_10_t>(0, 0, 0) == 0x6627e8d5);
  // The first number of L'Ecuyer's RngStreams.
  curandStateMRG32k3a mrg;
  curand_init(0, 0, 0, &mrg);
  CHECK(fabs(curand_uniform_double(&mrg) - 0.1270111220) < 1e-9);
  // The start of its second stream.
  curand_init(0, 0, 0, &mrg);
  skipahead_sequence(1, &mrg);
  CHECK(mrg.s1[0] == 3692455944 && mrg.s2[2] == 475798818);
  // What NVIDIA's library gives.
  CHECK(first<curandState>(0, 0, 0) == 3179217846);
  CHECK(first<curandState>(0xdeadbeefcafef00d, 0xfedcba9876543210, 0xf123456789abcdef) == 329077077);
  CHECK(first<curandStatePhilox4_32_10_t>(0xdeadbeefcafef00d, 0xfedcba9876543210, 0xf123456789abcdef) == 2361729304);
}

template <class State> __device__ bool jumpsLikeSteps() {
  State state;
  curand_init(1234, threadIdx.x * 1000, 0, &state);
  for (unsigned step = 0; step < 300 + threadIdx.x; ++step)
    curand(&state);
  return curand(&state) == first<State>(1234, threadIdx.x * 1000, 300 + threadIdx.x);
}

__device__ void jumps(unsigned *out) {
  CHECK(jumpsLikeSteps<curandState>());
  CHECK(jumpsLikeSteps<curandStatePhilox4_32_10_t>());
  CHECK(jumpsLikeSteps<curandStateMRG32k3a>());
  // 16 times 2^63 numbers make a subsequence.
  curandState state;
  curand_init(5, 255 + threadIdx.x, 0, &state);
  for (int part = 0; part < 16; ++part)
    skipahead(1ULL << 63, &state);
  CHECK(curand(&state) == first<curandState>(5, 256 + threadIdx.x, 0));
}

template <class Draw> __device__ bool hasMoments(double mean, double variance, Draw draw) {
  constexpr int count = 20000;
  double sum = 0, squares = 0;
  for (int index = 0; index < count; ++index) {
    const double deviation = draw() - mean;
    sum += deviation;
    squares += deviation * deviation;
  }
  return fabs(sum) < 4 * sqrt(count * variance) && fabs(squares / count / variance - 1) < 0.06;
}

__device__ void moments(unsigned *out) {
  curandState state;
  curand_init(1, threadIdx.x, 0, &state);
  CHECK(hasMoments(0.5, 1.0 / 12, [&] { return curand_uniform(&state); }));
  CHECK(hasMoments(0, 1, [&] { return curand_normal(&state); }));
  CHECK(hasMoments(1, 4, [&] { return log(curand_log_normal_double(&state, 1, 2)); }));
  const double mean = 1 << 2 * threadIdx.x;
  CHECK(hasMoments(mean, mean, [&] { return curand_poisson(&state, mean); }));
}

__global__ void all(unsigned *out) {
  published(out);
  jumps(out);
  moments(out);
  atomicAdd(out, 1);
}
