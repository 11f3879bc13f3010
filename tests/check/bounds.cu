// Overruns of arrays whose size is known, and masks that do not match their threads.
// RUN: python3 %S/Inputs/expect.py %s
// RUN: not lanewise check %s | FileCheck %s

// CHECK: error: thread [63,0,0] writes 's[64]' out of bounds: 4 bytes at offset 256 of 256 bytes [out-of-bounds]
// CHECK: note: this happens in 3 blocks of 64 threads, with n = 256
__global__ void halo(int *p, int n) {
  __shared__ int s[64];
  if (blockIdx.x * blockDim.x + threadIdx.x < n)
    s[threadIdx.x + 1] = p[threadIdx.x]; // expect: out-of-bounds
}

__global__ void boundedByHost(int *p, int n) {
  __shared__ int s[16];
  if (threadIdx.x < n)
    s[threadIdx.x] = p[threadIdx.x];
  for (int i = threadIdx.x; i < n; i += 64)
    s[i] += 1;
}

// CHECK: hint: keep the index from going below zero
__global__ void left(int *p) {
  __shared__ int s[64];
  p[threadIdx.x] = s[threadIdx.x - 1]; // expect: out-of-bounds
}

// Without a launch, nothing says that it has as many as 64 threads.
__global__ void right(int *p) {
  __shared__ int s[64];
  p[threadIdx.x] = s[threadIdx.x + 1];
}

__constant__ int weights[8];
__global__ void tables(int *p) {
  int own[4] = {p[0], p[1], p[2], p[3]};
  p[4 + threadIdx.x] = own[threadIdx.x % 4] + weights[threadIdx.x / 8];
  p[4 + threadIdx.x] += own[threadIdx.x % 8];     // expect: out-of-bounds
  p[4 + threadIdx.x] += weights[threadIdx.x / 4]; // expect: out-of-bounds
}

// CHECK: error: thread [16,0,0] is lane 16, which its own mask 0x0000ffff does not name [wrong-mask]
// CHECK: error: thread [0,0,0] reads from lane 31, which the mask 0x0000ffff does not name [wrong-mask]
__global__ void masks(int *p) {
  int v = p[threadIdx.x];
  v += __shfl_xor_sync(0xffff, v, 1); // expect: wrong-mask
  v += __shfl_xor_sync(0xffffu << (threadIdx.x & 16), v, 1);
  const unsigned lower = __ballot_sync(~0u, threadIdx.x % 32 < 16);
  if (threadIdx.x % 32 < 16) {
    v += __shfl_sync(lower, v, 31); // expect: wrong-mask
    v += __shfl_xor_sync(lower, v, 1);
    v += __reduce_add_sync(lower, v);
    for (int gap = 8; gap; gap /= 2)
      v += __shfl_down_sync(lower, v, gap);
  }
  if (threadIdx.x % 32 == 0)
    p[threadIdx.x] = v;
}

// CHECK: warning: in a block of 256 threads, thread [16,0,0] is lane 16
__global__ void halfWarp() { __syncwarp(0xffff); } // expect: wrong-mask

// CHECK: hint: bound the index, or give the launch more shared memory
__global__ void dynamic() {
  extern __shared__ float floats[];
  floats[threadIdx.x] = 0; // expect: out-of-bounds
}

__global__ void lastIteration(int *p) {
  __shared__ int s[256];
  int sum = 0;
  for (int i = 0; i <= 256; i++)
    sum += s[i]; // expect: out-of-bounds
  p[threadIdx.x] = sum;
}

void launch(int *p, int blocks, int n) {
  halo<<<blocks, 64>>>(p, n);
  boundedByHost<<<1, 64>>>(p, n);
  tables<<<1, 64>>>(p);
  dynamic<<<1, 256, 256>>>();
  masks<<<1, 64>>>(p);
}
