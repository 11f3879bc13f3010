// Adds up an array: each warp with shuffles, and then all warps with one atomic each.
#include <cuda_runtime.h>

__global__ void sum(const int *in, int *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = i < n ? in[i] : 0;
  for (int step = warpSize / 2; step > 0; step /= 2)
    value += __shfl_down_sync(0xffffffff, value, step);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(total, value);
}

int main() {
  const int n = 1000;
  int *in, *total;
  cudaMallocManaged(&in, n * sizeof(int));
  cudaMallocManaged(&total, sizeof(int));
  for (int i = 0; i < n; ++i)
    in[i] = i + 1;
  *total = 0;
  sum<<<(n + 127) / 128, 128>>>(in, total, n);
  cudaDeviceSynchronize();
  printf("1 + 2 + ... + %d = %d\n", n, *total);
}
