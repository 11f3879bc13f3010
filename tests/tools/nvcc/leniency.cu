// What nvcc takes and plain clang does not, or gets wrong.
// RUN: (printf '\357\273\277'; cat %s) > %t.cu
// RUN: lanewise-nvcc --extended-lambda %t.cu -o %t -lcublas
// RUN: %t | FileCheck %s
#define D 64
#include <cublas_v2.h>

#include <type_traits>

static_assert(sizeof(&cublasDgemm) != 0, "a macro does not change the library's names");
static_assert(std::is_same<decltype(threadIdx), const uint3>::value, "");
static_assert(std::is_same<decltype(gridDim), const dim3>::value, "");

template <class T> __device__ T fromLast(T own) {
  __shared__ T shared[32];
  shared[threadIdx.x] = own;
  __syncthreads();
  return shared[31];
}

__global__ void places(int *out) {
  auto copy = threadIdx;
  copy.x += 100;
  const uint3 &chosen = threadIdx.x % 2 ? threadIdx : blockIdx;
#pragma unroll
  out[threadIdx.x] = copy.x + 1000 * fromLast(threadIdx).x + 100000 * chosen.x;
}

int onHost() { return 5; }
__host__ __device__ int onlyCalledByHost() { return onHost(); }

template <class F> __global__ void apply(F f) { f(); }

#ifdef __CUDA_ARCH__
#define LOG()
#else
#define LOG() [] { puts("host"); }()
#endif
#define TWICE(statement) statement, statement

__global__ void overrun(int *out, int count) {
  int small[4];
  for (int i = 0; i < count; ++i)
    small[i] = i;
  *out = small[*out & 3];
}

int main() {
  int *out;
  cudaMallocManaged(&out, 32 * sizeof(int));
  places<<<1, 32>>>(out);
  cudaDeviceSynchronize();
  // CHECK: 31102 331103 5
  printf("%d %d %d\n", out[2], out[3], onlyCalledByHost());

  LOG();
  const auto first = [=] __device__() { *out = 1; };
  const auto second = [=] __device__() { *out *= 10; };
  apply<<<1, 1>>>(first);
  apply<<<1, 1>>>(second);
  TWICE((apply<<<1, 1>>>([=] __device__() { *out += 2; })));
  cudaDeviceSynchronize();
  // CHECK: lambdas 14
  printf("lambdas %d\n", *out);

  // The kernel destroys its own return address, but not the runtime's state.
  overrun<<<1, 32>>>(out, 400);
  // CHECK: cudaErrorIllegalAddress
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
