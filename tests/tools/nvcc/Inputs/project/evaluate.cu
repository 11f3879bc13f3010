#include "polynomial.h"

static __device__ int one;

__global__ void scale(int *values) { values[threadIdx.x] *= one; }
static __global__ void kernel(int *values) { values[threadIdx.x] += polynomial(threadIdx.x); }

void evaluate(int *results, int count) {
  const int coefficient = COEFFICIENT;
  cudaMemcpyToSymbol(leading, &coefficient, sizeof coefficient);
  clear<<<1, count>>>(results);
  kernel<<<1, count>>>(results);
  const int factor = 1;
  cudaMemcpyToSymbol(one, &factor, sizeof factor);
  scale<<<1, count>>>(results);
}
