// Adds up 256 numbers. A barrier is missing, and `lanewise sanitize` finds where.
#include <cstdio>

__global__ void total(const int *in, int *out) {
  __shared__ int part[256];
  const int me = threadIdx.x;
  part[me] = in[me];
  __syncthreads();
  for (int gap = 128; gap > 0; gap /= 2)
    if (me < gap)
      part[me] += part[me + gap];
  if (me == 0)
    *out = part[0];
}

int main() {
  int *numbers;
  cudaMallocManaged(&numbers, 257 * sizeof(int));
  for (int i = 0; i < 256; i++)
    numbers[i] = i;
  total<<<1, 256>>>(numbers, numbers + 256);
  cudaDeviceSynchronize();
  printf("%d\n", numbers[256]);
}
