// RUN: python3 %S/Inputs/expect.py %s
// RUN: not lanewise check %s | FileCheck %s
#include <cuda_runtime.h>

constexpr unsigned full = 0xffffffffu;

// CHECK: error: the full mask names threads of the warp that may not reach this operation
// CHECK: note: threads may go different ways here
// CHECK: note: threadIdx.x differs between threads
__global__ void each_operation(int *out) {
  int v = out[threadIdx.x];
  if (threadIdx.x & 1) {
    v += __shfl_sync(full, v, 0);       // expect: divergent-full-mask
    v += __shfl_up_sync(~0u, v, 1);     // expect: divergent-full-mask
    v += __shfl_xor_sync(-1, 1.0 * v, 1); // expect: divergent-full-mask
    v += __ballot_sync(full, v);        // expect: divergent-full-mask
    v += __all_sync(full, v);           // expect: divergent-full-mask
    v += __match_any_sync(full, v);     // expect: divergent-full-mask
    v += __reduce_add_sync(full, v);    // expect: divergent-full-mask
    __syncwarp();                       // expect: divergent-full-mask
  }
  out[threadIdx.x] = v;
}

__global__ void other_masks(int *out) {
  int v = out[threadIdx.x];
  unsigned chosen = __ballot_sync(full, v > 0);
  if (v > 0)
    v += __shfl_down_sync(chosen, v, 1) + __any_sync(__activemask(), v);
  if (threadIdx.x % 32 < 16)
    v += __shfl_xor_sync(0xffff, v, 1);
  out[threadIdx.x] = v;
}

__global__ void whole_warps(int *out, int n) {
  int v = out[threadIdx.x], i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x < 32)
    v += __shfl_down_sync(full, v, 1);
  if (threadIdx.x < warpSize)
    v += __shfl_down_sync(full, v, 1);
  if (threadIdx.x / warpSize == n || threadIdx.y == 1)
    v += __shfl_down_sync(full, v, 1);
  if (i / 32 < n)
    v += __shfl_down_sync(full, v, 1);
  if (threadIdx.x - threadIdx.x % 32 < n)
    v += __shfl_down_sync(full, v, 1);
  for (int base = i & ~31; base < n; base += blockDim.x * gridDim.x)
    v += __shfl_down_sync(full, v, 1);
  if (__shfl_sync(full, v, 0) > 0)
    v += __shfl_down_sync(full, v, 1);
  if (__popc(__ballot_sync(full, v)) > 3)
    v += __shfl_down_sync(full, v, 1);
  while (!__all_sync(full, v > 9))
    v += __shfl_down_sync(full, v, 1);
  if (threadIdx.x < 16)
    v += __shfl_down_sync(full, v, 1); // expect: divergent-full-mask
  if (threadIdx.x < 48)
    v += __shfl_down_sync(full, v, 1); // expect: divergent-full-mask
  if (__shfl_sync(full, v, 0, 16) > 0)
    v += __shfl_down_sync(full, v, 1); // expect: divergent-full-mask
  out[threadIdx.x] = v;
}

__global__ void strided_loop(const int *in, int *out, int n) {
  int sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    sum += __popc(__ballot_sync(full, in[i])); // expect: divergent-full-mask
  out[threadIdx.x] = sum;
}

__global__ void exited_threads_are_excused(int *out, int n) {
  if (threadIdx.x >= n)
    return;
  out[threadIdx.x] = __shfl_sync(full, n, 0);
}

__device__ int exchange(unsigned mask, int v) {
  return __shfl_xor_sync(mask, v, 1); // expect: divergent-full-mask
}

template <class T> __device__ T always_together(unsigned mask, T v) {
  return __shfl_xor_sync(mask, v, 1);
}

__global__ void each_call_counts_alone(int *out) {
  int v = always_together(full, out[threadIdx.x]);
  if (v > 0)
    v = always_together(__activemask(), v) + exchange(full, v);
  out[threadIdx.x] = v;
}

__global__ void a_warp_is_not_the_block(int *out, int n) {
  if (threadIdx.x < 32)
    __syncthreads(); // expect: divergent-barrier
  while (__syncthreads_count(out[threadIdx.x]--) > 3)
    __syncthreads();
  if (blockIdx.x < n && !__syncthreads_and(out[threadIdx.x]))
    __syncthreads();
  if (out[threadIdx.x])
    n = __syncthreads_or(n); // expect: divergent-barrier
  out[threadIdx.x] = n;
}

// Threads meet at the same kind of operation, wherever it stands.
__global__ void different_branches(int *out) {
  int v = out[threadIdx.x];
  if (v > 0)
    v += __shfl_xor_sync(full, v, 1);
  else if (v < -9)
    v -= __shfl_xor_sync(full, v, 1);
  else
    v *= __shfl_xor_sync(full, v, 1);
  const bool isOdd = v & 1;
  if (isOdd)
    __syncwarp();
  if (!isOdd)
    __syncwarp();
  if (v > 0)
    v += __shfl_xor_sync(full, v, 1); // expect: divergent-full-mask
  else
    __syncwarp(); // expect: divergent-full-mask
  if (v > 1) {
    if (v > 2)
      __syncwarp(); // expect: divergent-full-mask
    else
      __syncwarp(); // expect: divergent-full-mask
  }
  __syncthreads();
  out[threadIdx.x] = v;
}

__device__ float warp_sum(float v) {
  for (int gap = 16; gap; gap /= 2)
    v += __shfl_xor_sync(full, v, gap);
  return v;
}

__global__ void every_warp_has_the_block_sum(float *p) {
  __shared__ float partial[32];
  for (;;) {
    const float sum = warp_sum(p[threadIdx.x] /= 2);
    if (threadIdx.x % 32 == 0)
      partial[threadIdx.x / 32] = sum;
    __syncthreads();
    const float total = warp_sum(partial[threadIdx.x % 32]);
    __syncthreads();
    if (total < 1)
      break;
  }
}

__global__ void block_of_one_warp_exits_whole(float *p) {
  if (__shfl_sync(full, p[threadIdx.x], 0) < 0)
    return;
  __syncthreads();
}
