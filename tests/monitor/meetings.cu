// RUN: lanewise-nvcc %s -o %t && python3 %S/Inputs/verify.py %s sh -c '%t; %t deadlock'
#include <cassert>

__global__ void exits(int *g) {
  if (threadIdx.x >= 40)
    return;
  __syncthreads();
  g[threadIdx.x] = 1;
}

__global__ void goesRound(int *g) {
  if (threadIdx.x < 40)
    __syncthreads(); // divergent-barrier
  g[threadIdx.x] = 1;
}

__global__ void masks(int *g) {
  const int lane = threadIdx.x;
  g[lane] = __ballot_sync(0xffff, lane); // wrong-mask
}

__global__ void sources(int *g) {
  const int lane = threadIdx.x;
  if (lane >= 16)
    return;
  const int unused = __shfl_down_sync(0xffff, lane, 8);
  if (lane < 8)
    g[lane] = unused;
  g[lane] = __shfl_down_sync(0xffff, lane, 8); // wrong-mask
}

__global__ void namesWaitingLanes(int *g) {
  int value = threadIdx.x;
  if (threadIdx.x < 8)
    value = __shfl_xor_sync(0xffffffff, value, 1); // wrong-mask
  __syncthreads();
  g[threadIdx.x] = value;
}

__global__ void meetsAcrossBranches(int *g) {
  if (threadIdx.x % 2)
    __syncwarp();
  else
    __syncwarp();
  __syncthreads();
  g[threadIdx.x] = 1;
}

__global__ void asserts(int n) {
  assert(threadIdx.x < n); // failed-assertion
}

int main(int count, char **) {
  int *g;
  cudaMalloc(&g, 256);
  exits<<<1, 64>>>(g);
  goesRound<<<1, 64>>>(g);
  masks<<<1, 32>>>(g);
  sources<<<1, 32>>>(g);
  meetsAcrossBranches<<<1, 32>>>(g);
  // Each of these ends the program's use of the device.
  if (count > 1)
    namesWaitingLanes<<<1, 32>>>(g);
  asserts<<<1, 4>>>(3);
  cudaDeviceSynchronize();
}
