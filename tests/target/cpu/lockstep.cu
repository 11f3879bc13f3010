// Kernels that need no independent scheduling get no code for it.
// RUN: lanewise compile %s --target cpu --local 128 -o %t.o --print-after cpu-schedule-warps 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='call void @lw.sub_group_yield' --implicit-check-not=suspend
// Nor are they refused anywhere.
// RUN: lanewise compile %s --target amdgcn -o %t.o
#include <cooperative_groups.h>

constexpr unsigned full = ~0U;

__device__ float warpSum(float v, unsigned mask = full) {
  for (int offset = 16; offset > 0; offset /= 2)
    v += __shfl_xor_sync(mask, v, offset);
  return v;
}

// CHECK: define {{.*}} @reductions(
__global__ void reductions(float *out, const int *rows, int n) {
  __shared__ float partial[32];
  const int id = blockIdx.x * blockDim.x + threadIdx.x, warp = id / 32;
  if (warp >= n)
    return;
  float v = 0;
  for (int row = warp; row < n; row += gridDim.x * blockDim.x / 32)
    for (int i = rows[row]; i < rows[row + 1]; ++i)
      v += warpSum(out[i + id % 32]);
  if (v > 0)
    v = warpSum(v);
  partial[threadIdx.x / 32] = warpSum(v);
  __syncthreads();
  if (threadIdx.x < 32)
    v = warpSum(partial[threadIdx.x]);
  __syncthreads();
  for (int part = 0; part < 2; ++part)
    if (threadIdx.x * 2 + part < 128)
      v += __shfl_down_sync(full, v, 1);
  out[id] = v;
}

// CHECK: define {{.*}} @partialMasks(
__global__ void partialMasks(float *out, int n) {
  const unsigned valid = __ballot_sync(full, threadIdx.x < n);
  float v = out[threadIdx.x];
  for (int round = 0; round < n; ++round) {
    if (threadIdx.x < n)
      v = warpSum(v, valid);
    if (v > 1)
      v += __popc(__ballot_sync(__activemask(), v > 2));
    else
      v -= __popc(__ballot_sync(__activemask(), v > 0));
    if (threadIdx.x % 32 < 16)
      v += __shfl_xor_sync(0xffff, v, 1);
  }
  __syncthreads();
  out[threadIdx.x] = v;
}

// CHECK: define {{.*}} @tiles(
__global__ void tiles(float *out, const int *rows, int n) {
  namespace cg = cooperative_groups;
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  float v = 0;
  for (int row = threadIdx.x / 8; row < n; row += blockDim.x / 8)
    for (int i = rows[row]; i < rows[row + 1]; ++i)
      v += tile.shfl_xor(out[i + tile.thread_rank()], 1);
  out[threadIdx.x] = tile.shfl(v, 0);
}

// CHECK: define {{.*}} @lockFree(
__global__ void lockFree(unsigned *table, volatile int *parent, float *most, int *next, int n) {
  for (int i; (i = atomicAdd(next, 1)) < n;) {
    int old = *(int *)most, assumed;
    do {
      assumed = old;
      old = atomicCAS((int *)most, assumed, __float_as_int(fmaxf(i, __int_as_float(assumed))));
    } while (assumed != old);
    for (unsigned slot = i * 7 % n; atomicCAS(table + slot, 0, i) != 0;)
      slot = (slot + 1) % n;
    int root = i;
    while (parent[root] != root)
      root = parent[root];
    bool repeats;
    do {
      repeats = false;
      if (root != i) {
        const int found = atomicCAS((int *)parent + root, root, i);
        if (found != root)
          root = found, repeats = true;
      }
    } while (repeats);
    do
      old = parent[i];
    while (old < root && atomicCAS((int *)parent + i, old, root) != old);
    do {
      assumed = old;
      old = atomicCAS(next + 1, assumed, assumed > i ? assumed : i);
    } while (assumed != old);
  }
}

// CHECK: define {{.*}} @warpSynchronous(
__global__ void warpSynchronous(int *out) {
  __shared__ volatile int s[64];
  s[threadIdx.x % 64] = out[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32)
    for (int step = 32; step > 0; step /= 2)
      s[threadIdx.x] += s[threadIdx.x + step];
  out[threadIdx.x] = s[0];
}
