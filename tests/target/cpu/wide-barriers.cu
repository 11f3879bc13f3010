// Barriers for the grid, and for a part of a block.
// DEFINE: %{run} = %S/Inputs/threads.sh %s
// RUN: %{run} grid 900 3 '900 0 0 0'
// RUN: %{run} pipeline 192 96 '64 64 0 0'
// RUN: %{run} specialized 64 64 '64 0 0 0'

// DEFINE: %{fails} = %{refused} lanewise run %s --arg out=zeros:1024 --global 64 --local 64
// RUN: %{fails} --kernel grid --on vulkan | FileCheck %s --check-prefix=GRID
// RUN: %{fails} --kernel pipeline --on vulkan | FileCheck %s --check-prefix=NAMED
// RUN: %{fails} --kernel tooFew | FileCheck %s --check-prefix=CPU
// RUN: %{fails} --kernel tooFew --on interp | FileCheck %s --check-prefix=INTERP
// RUN: %{refused} lanewise run %s --kernel meets --arg out=zeros:1 --global 5000 --local 1 | FileCheck %s --check-prefix=LARGE
extern "C" __device__ void __lanewise_grid_sync();
__device__ void arrive(int number, int count) __asm("llvm.nvvm.barrier.cta.arrive.count");

__global__ void grid(int *out) {
  __shared__ int own;
  const int n = gridDim.x * blockDim.x, id = blockIdx.x * blockDim.x + threadIdx.x;
  int *values = out + 8, value = id;
  own = blockIdx.x;
  for (int round = 0; round < 3; ++round) {
    values[id] = value;
    // GRID: wide-barriers.cu:[[@LINE+1]]:5: error: only the CPU has a barrier for the whole grid
    __lanewise_grid_sync();
    value = values[(id + 100) % n];
    __lanewise_grid_sync();
  }
  atomicAdd(out, value == (id + 300) % n && own == blockIdx.x);
}

// The second warp produces for the first, and the third takes no part.
__global__ void pipeline(int *out) {
  __shared__ int buffer[32];
  const int lane = threadIdx.x % 32;
  int sum = 0;
  if (threadIdx.x >= 64) {
    atomicAdd(out + 1, 1);
    return;
  }
  for (int round = 0; round < 5; ++round)
    if (threadIdx.x < 32) {
      // NAMED: wide-barriers.cu:[[@LINE+1]]:7: error: only the CPU has a barrier for a part of a block
      __nvvm_barrier_sync_cnt(1, 64);
      sum += buffer[31 - lane];
      arrive(2, 64);
    } else {
      buffer[lane] = round * lane;
      arrive(1, 64);
      __nvvm_barrier_sync_cnt(2, 64);
    }
  atomicAdd(out, threadIdx.x < 32 && sum == 10 * (31 - lane));
}

// Warps meet at different calls of one barrier.
__global__ void specialized(int *out) {
  __shared__ int s[64];
  int got;
  if (threadIdx.x < 32) {
    s[threadIdx.x] = 1;
    __nvvm_barrier_sync(0);
    got = s[threadIdx.x + 32] + 1;
  } else {
    s[threadIdx.x] = 2;
    __nvvm_barrier_sync(0);
    got = s[threadIdx.x - 32] + 2;
  }
  atomicAdd(out, got == 3);
}

// CPU: error: deadlock in 'tooFew'
__global__ void tooFew(int *out) {
  if (threadIdx.x < 32)
    // INTERP: wide-barriers.cu:[[@LINE+1]]:5: error: work-item 0 is in a deadlock: it waits at this barrier for 64 threads, but only 32 arrive
    __nvvm_barrier_sync_cnt(1, 64);
  __syncthreads();
}

// LARGE: error: 'meets' waits for a grid of 5000 blocks, but only {{[0-9]+}} can be resident
__global__ void meets(int *out) { __lanewise_grid_sync(); }
