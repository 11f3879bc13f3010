// A thread may spin until any other has done something.
// DEFINE: %{run} = %S/Inputs/threads.sh %s
// RUN: %{run} locks 144 48 '144 144 144 144'
// RUN: %{run} laterThreads 80 80 '80 7 80 0'
// RUN: %{run} laterBlocks 640 16 '40 40 0 0'

// DEFINE: %{gpu} = %{refused} lanewise run %s --global 64 --local 64 --arg out=zeros:64 --on vulkan
// RUN: %{gpu} --kernel locks | FileCheck %s --check-prefix=LOCK
// RUN: %{gpu} --kernel laterWarp | FileCheck %s --check-prefix=WARP

__device__ void increment(volatile int *sum) {
  __threadfence();
  *sum = *sum + 1;
  __threadfence();
}

__global__ void locks(int *out) {
  int *lock = out + 8, *other = out + 9, *tickets = out + 10, *permits = out + 12;
  // LOCK: waits.cu:[[@LINE+1]]:10: error: this loop waits for another thread of its warp (line [[@LINE+4]])
  while (atomicCAS(lock, 0, 1) != 0)
    ;
  increment(out);
  atomicExch(lock, 0);

  const int ticket = atomicAdd(tickets, 1);
  for (int tries = 0; tries < 1 << 30 && atomicAdd(tickets + 1, 0) != ticket; ++tries)
    ;
  increment(out + 1);
  atomicAdd(tickets + 1, 1);

  while (atomicAdd(permits, 1) != 0)
    atomicAdd(permits, -1);
  increment(out + 2);
  atomicAdd(permits, -1);

  // A swap that writes back what it found has not taken the lock.
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomicCAS(lock + 6, expected, expected == 0 ? 1 : expected);
  } while (seen != expected || seen != 0);
  atomicExch(lock + 6, 0);

  // This loop releases one lock itself, and still needs the holder of both to go on.
  for (;;)
    if (atomicExch(other, 1) == 0) {
      if (atomicExch(other + 8, 1) == 0)
        break;
      atomicExch(other, 0);
    }
  increment(out + 3);
  atomicExch(other + 8, 0);
  atomicExch(other, 0);
}

__global__ void laterWarp(int *out) {
  __shared__ int flag;
  if (threadIdx.x == 0)
    flag = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    // WARP: waits.cu:[[@LINE+1]]:12: error: this loop waits for a later warp of its block (line [[@LINE+5]])
    while (atomicAdd(&flag, 0) == 0)
      ;
  }
  if (threadIdx.x == 32)
    atomicExch(&flag, 1);
}

__global__ void laterThreads(int *out) {
  __shared__ volatile int turn, value, flags[4];
  turn = blockDim.x - 1;
  value = flags[threadIdx.x % 4] = 0;
  __syncthreads();
  while (turn != threadIdx.x)
    ;
  out[0] += out[0] == blockDim.x - 1 - threadIdx.x;
  __threadfence_block();
  turn = threadIdx.x - 1;
  __syncthreads();

  if (threadIdx.x == 0) {
    for (int tries = 0; tries < 1000 && value == 0; ++tries)
      ;
    out[1] = value;
  } else if (threadIdx.x == 1) {
    value = 7;
  }
  __syncthreads();

  int slot = 0;
  if (threadIdx.x == blockDim.x - 1)
    flags[2] = 1;
  while (!flags[slot])
    slot = (slot + 1) % 4;
  atomicAdd(out + 2, slot == 2);
}

// A barrier for the grid, written by hand, and a chain from the last block to the first.
__global__ void laterBlocks(int *out) {
  volatile int *arrived = out + 8;
  if (threadIdx.x == 0) {
    atomicAdd(out + 8, 1);
    while (*arrived != gridDim.x)
      ;
    atomicAdd(out, *arrived == gridDim.x);
  }
  __shared__ int isNext;
  do {
    __syncthreads();
    if (threadIdx.x == 0)
      isNext = atomicAdd(out + 1, 0) == gridDim.x - 1 - blockIdx.x;
    __syncthreads();
  } while (!isNext);
  if (threadIdx.x == 0)
    atomicAdd(out + 1, 1);
}
