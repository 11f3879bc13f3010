// Calls resolve as with NVIDIA's compiler, a program's own fallbacks take precedence, and its
// macros do no harm. All of it holds in the oldest dialect and the newest.
// RUN: lanewise-nvcc -std=c++20 -DN=1 -DReal=1 -c %s -o %t.o
// RUN: lanewise-nvcc -std=c++11 -arch=sm_52 %s -o %t && %t | diff - <(echo '-1 -2 -3 -4 5 6')
#define T 1
#define M 1
#define K 1
#define Size 1
#include <algorithm>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda_fp8.h>
#include <math_constants.h>
#include <mma.h>
#include <type_traits>

using namespace std;

__device__ double atomicAdd(double *, double) { return -1; }
__device__ float fmaxf(float, float) { return -2; }
inline float rsqrtf(float) { return -3; }
__device__ half operator+(const half &, const half &) { return -4; }
// The library is more specialized than a template for every type.
template <class Any> __device__ Any operator*(const Any &, const Any &);
template <class Any> __device__ Any atomicMax(Any *, Any);

#define HAS_TYPE(Type, ...) static_assert(is_same<decltype(__VA_ARGS__), Type>::value, "")

__device__ void types(float f, double d, int i, half h, __nv_bfloat16 b, volatile half *shared) {
  HAS_TYPE(double, pow(f, i));
  HAS_TYPE(double, std::pow(i, f));
  HAS_TYPE(float, pow(f, f));
  HAS_TYPE(double, sqrt(i));
  HAS_TYPE(double, min(f, d));
  HAS_TYPE(unsigned, max(i, 1U));
  HAS_TYPE(int, abs(short(i)));
  HAS_TYPE(float, erfinv(f));
  HAS_TYPE(float, j0(f));
  HAS_TYPE(int, __shfl_sync(~0U, short(i), 0));
  HAS_TYPE(int, __hadd(f, f));
  HAS_TYPE(half &, h += f);
  HAS_TYPE(half, half(b));
  HAS_TYPE(float, expf(h));
  HAS_TYPE(volatile half &, *shared = h);
}

static_assert(alignof(double4) == 16 && alignof(double4_32a) == 32 && sizeof(char3) == 3, "");
static_assert(CUDART_PI == M_PI && CUDART_SQRT_HALF_F == float(M_SQRT1_2), "");

__global__ void kernel(float *out) {
  __shared__ int most;
  most = 6;
  out[0] = atomicAdd((double *)out, 1);
  out[1] = fmaxf(1, 2);
  out[3] = half(1) + half(2);
  out[4] = half(2) * half(2.5);
  out[5] = atomicMax(&most, 0);
}

int main() {
  float *out;
  cudaMallocManaged(&out, 6 * sizeof(float));
  kernel<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("%g %g %g %g %g %g\n", out[0], out[1], rsqrtf(4), out[3], out[4], out[5]);
}
