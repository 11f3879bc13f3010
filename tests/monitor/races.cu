// Each kernel with a race is followed by its mended form.
// RUN: lanewise-nvcc %s -o %t && python3 %S/Inputs/verify.py %s %t
#include <cooperative_groups.h>

template <bool mended> __global__ void neighbour(int *g) {
  __shared__ int s[64];
  s[threadIdx.x] = 0;
  __syncthreads();
  if (mended) {
    s[threadIdx.x] = 1;
    __syncthreads();
    g[threadIdx.x] = s[63 - threadIdx.x];
  } else {
    s[threadIdx.x] = 1;                   // data-race
    g[threadIdx.x] = s[63 - threadIdx.x]; // data-race
  }
}

// The loads are between two barriers only in the first round.
__global__ void tileLoop(int *g, int rounds) {
  __shared__ int s[64];
  int sum = 0;
  for (int i = 0; i < rounds; i++) {
    s[threadIdx.x] = i; // data-race
    __syncthreads();
    sum += s[63 - threadIdx.x]; // data-race
  }
  g[threadIdx.x] = sum;
}

__global__ void branches(int *g) {
  __shared__ int s[1];
  if (threadIdx.x == 0)
    s[0] = 0;
  __syncthreads();
  if (threadIdx.x == 40)
    s[0] = 1; // data-race
  else
    g[threadIdx.x] = s[0]; // data-race
}

__global__ void dynamicArrays(int *g) {
  extern __shared__ int words[];
  extern __shared__ char bytes[];
  words[threadIdx.x] = 0;
  __syncthreads();
  bytes[4 * threadIdx.x] = 1;              // data-race
  g[threadIdx.x] = words[threadIdx.x ^ 1]; // data-race
}

__global__ void halfWarps(int *g) {
  __shared__ int s[32];
  s[threadIdx.x] = 0;
  __syncwarp();
  s[threadIdx.x] = 1; // data-race
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  g[threadIdx.x] = s[threadIdx.x ^ 1];
  g[threadIdx.x] = s[threadIdx.x ^ 16]; // data-race
}

__global__ void adjacentBytes(char *g) {
  g[threadIdx.x] = 1; // data-race
  g[128 + threadIdx.x] = 1;
  if (threadIdx.x == 6)
    g[512] = g[6] + g[128 + 6];
  if (threadIdx.x == 6)
    g[513] = g[5]; // data-race
}

__global__ void betweenBlocks(int *g) {
  g[threadIdx.x] = blockIdx.x; // data-race
  g[100] = 7;
  atomicAdd(&g[101], 1);
  atomicAdd_block(&g[102], 1); // data-race
  atomicAdd_block(&g[103 + blockIdx.x], 1);
}

__global__ void aliased(const int *in, int *out) {
  out[threadIdx.x] = in[threadIdx.x + 1]; // data-race
}

__device__ unsigned done[2];

template <bool mended> __global__ void lastBlockSums(int *g) {
  if (mended) {
    g[1 + blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicInc(&done[0], gridDim.x) == gridDim.x - 1) {
      g[0] = g[1] + g[2] + g[3];
      done[0] = 0;
    }
  } else {
    g[1 + blockIdx.x] = blockIdx.x; // data-race
    __threadfence_block();
    if (atomicInc(&done[1], gridDim.x) == gridDim.x - 1)
      g[0] = g[1] + g[2] + g[3]; // data-race
  }
}

__global__ void locked(int *g) {
  while (atomicCAS(&g[200], 0, 1) != 0) {
  }
  __threadfence();
  g[201] += 1;
  __threadfence();
  atomicExch(&g[200], 0);
}

__global__ void maximum(int *g) {
  int old = g[0], seen;
  do
    old = atomicCAS(g, seen = old, max(old, int(threadIdx.x)));
  while (old != seen);
}

__global__ void wholeGrid(int *g) {
  g[blockIdx.x] = 1;
  cooperative_groups::this_grid().sync();
  g[2 + blockIdx.x] = g[1 - blockIdx.x];
}

int main() {
  int *g;
  cudaMalloc(&g, 1024);
  cudaMemset(g, 0, 1024);
  locked<<<2, 40>>>(g);
  neighbour<false><<<1, 64>>>(g);
  neighbour<true><<<1, 64>>>(g);
  tileLoop<<<1, 64>>>(g, 2);
  branches<<<1, 64>>>(g);
  dynamicArrays<<<1, 64, 256>>>(g);
  halfWarps<<<1, 32>>>(g);
  adjacentBytes<<<1, 64>>>((char *)g);
  betweenBlocks<<<2, 32>>>(g);
  aliased<<<1, 32>>>(g, g);
  lastBlockSums<true><<<3, 1>>>(g);
  lastBlockSums<false><<<3, 1>>>(g);
  maximum<<<2, 64>>>(g);
  void *arguments[] = {&g};
  cudaLaunchCooperativeKernel((void *)wholeGrid, 2, 1, arguments);
  return cudaDeviceSynchronize();
}
