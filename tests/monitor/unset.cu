// RUN: lanewise-nvcc %s -o %t && python3 %S/Inputs/verify.py %s %t
#include <cuda_fp16.h>

struct Padded {
  char tag;
  int value, spare;
};

__device__ bool isLarge(const int *values, int i) { return values[i] > 3; }

// The library's addition has branches, where a GPU has one instruction.
__global__ void halves(__half *g) {
  __shared__ __half s[2];
  s[0] = 1.0f;
  const __half sums[] = {s[0] + s[0], s[1] + s[1]};
  g[0] = sums[0];
  *(float *)g = sums[1]; // uninitialized-read
}

__global__ void variables(int *g, int n) {
  int maybe, array[8], sum;
  if (n > 100)
    maybe = 1;
  for (int i = 0; i < n; i++)
    array[i] = sum = i;
  if (maybe) // uninitialized-read
    g[0] = 1;
  g[1] = g[maybe];            // uninitialized-read
  g[2] = maybe + 1;           // uninitialized-read
  g[3] = array[n];            // uninitialized-read
  if (isLarge(array, n + 1))  // uninitialized-read
    g[0] = 2;
  g[4] = array[n - 1] + sum + (n > 100 ? maybe : 0) + (maybe & 0);
}

__global__ void structs(Padded *out, int *g) {
  Padded own;
  own.tag = 1;
  own.value = 2;
  out[0] = own;
  out[1] = out[0];
  g[0] = out[1].value;
  g[1] = out[1].spare; // uninitialized-read
}

__global__ void shared(int *g) {
  __shared__ int s[64], total;
  if (threadIdx.x < 63)
    s[threadIdx.x] = 1;
  atomicAdd(&total, 1);
  __syncthreads();
  // Reading is no finding by itself.
  const int value = s[63 - threadIdx.x];
  if (threadIdx.x > 0)
    g[threadIdx.x] = value;
  if (threadIdx.x == 0)
    g[0] = value; // uninitialized-read
  if (threadIdx.x == 0)
    g[0] = total; // uninitialized-read
}

// Each block starts with nothing set, whatever the one before it has left.
__global__ void laterBlock(int *g) {
  __shared__ int s;
  if (blockIdx.x < 7)
    s = 1;
  __syncthreads();
  g[blockIdx.x] = s; // uninitialized-read
}

__global__ void fromHost(const int *half, int *g) {
  g[0] = half[1];
  g[1] = half[2]; // uninitialized-read
}

int main() {
  int *g, *half;
  Padded *out;
  cudaMalloc(&g, 256);
  cudaMalloc(&half, 16);
  cudaMalloc(&out, 2 * sizeof(Padded));
  cudaMemset(g, 0, 256);
  cudaMemcpy(half, g, 8, cudaMemcpyDeviceToDevice);
  variables<<<1, 1>>>(g, 4);
  structs<<<1, 1>>>(out, g);
  shared<<<1, 64>>>(g);
  laterBlock<<<8, 1>>>(g);
  halves<<<1, 1>>>((__half *)g);
  int *copy;
  cudaMalloc(&copy, 16);
  cudaMemcpy(copy, half, 16, cudaMemcpyDeviceToDevice);
  fromHost<<<1, 1>>>(copy, g);
  return cudaDeviceSynchronize();
}
