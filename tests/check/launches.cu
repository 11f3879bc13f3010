// What host code says about a launch. Each KERNEL has an overrun exactly if its block is known to have
// more than 64 threads.
// RUN: python3 %S/Inputs/expect.py %s
// RUN: not lanewise check %s | FileCheck %s
#include <algorithm>

#define KERNEL(name)                                                                               \
  __global__ void name() {                                                                         \
    __shared__ int s[64];                                                                          \
    s[threadIdx.y * blockDim.x + threadIdx.x] = 0;                                                 \
  }
KERNEL(constant)  // expect: out-of-bounds
KERNEL(unchanged) // expect: out-of-bounds
KERNEL(assigned)  // expect: out-of-bounds
KERNEL(passed)    // expect: out-of-bounds
KERNEL(computed)  // expect: out-of-bounds
KERNEL(inCase)    // expect: out-of-bounds
KERNEL(second)    // expect: out-of-bounds
KERNEL(changed)
KERNEL(escapes)
KERNEL(reassigned)
KERNEL(neverLaunched)
KERNEL(passedDifferently)

static void launchPassed(int threads) { passed<<<1, threads>>>(); }
static void launchEither(int threads) { passedDifferently<<<1, threads>>>(); }
static int twice(int n) { return 2 * n; }
void adjust(int &);

// CHECK-NOT: exit without
__global__ void asManyAsThreads(int *p, int n) {
  if (threadIdx.x >= n)
    return;
  __syncthreads();
}

__global__ void wholeBlocks(int *p, int n) {
  if (blockIdx.x * blockDim.x + threadIdx.x >= n)
    return;
  __syncthreads();
}

// CHECK: launches.cu:[[@LINE+5]]:3: warning: some threads of the block may exit without reaching this barrier
// CHECK: note: this happens in 8 blocks of 128 threads
__global__ void lastBlockIsShort(int *p, int n) {
  if (blockIdx.x * blockDim.x + threadIdx.x >= n)
    return;
  __syncthreads(); // expect: divergent-barrier
}

// CHECK: launches.cu:[[@LINE+4]]:5: warning: in a block of 128 threads, some threads of the block may not reach
// CHECK: note: this happens in a block of 128 threads, with n = 2
__global__ void needsOddCount(int *p, int n) {
  for (int i = threadIdx.x; i < n; i += 128)
    __syncthreads(); // expect: divergent-barrier
  p[threadIdx.x] = 0;
}

void launch(int *p, int unknown) {
  constant<<<1, dim3(16, 8)>>>();
  int threads = 128;
  unchanged<<<1, threads>>>();
  dim3 block;
  block.x = 16;
  block.y = 8;
  assigned<<<1, block>>>();
  launchPassed(threads);
  computed<<<1, std::min(twice(threads), 100)>>>();
  switch (unknown) {
  case 128:
    inCase<<<1, unknown>>>();
    break;
  }
  second<<<1, 64>>>();
  second<<<1, 65>>>();

  int smaller = 128, adjusted = 128, later = 128;
  if (unknown)
    smaller = 64;
  changed<<<1, smaller>>>();
  adjust(adjusted);
  escapes<<<1, adjusted>>>();
  later = 64;
  reassigned<<<1, later>>>();
  if (threads == 64)
    neverLaunched<<<1, threads>>>();
  launchEither(32);
  launchEither(unknown);

  asManyAsThreads<<<1, unknown>>>(p, unknown);
  wholeBlocks<<<1024 / threads, threads>>>(p, 1024);
  lastBlockIsShort<<<(1000 + threads - 1) / threads, threads>>>(p, 1000);
  needsOddCount<<<1, threads>>>(p, unknown);
}

// No trial gets as far as the last iteration, so the analysis has the last word.
__global__ void longLoop(int *p) {
  for (int i = threadIdx.x; i < 100000007; i += 128)
    __syncthreads(); // expect: divergent-barrier
  p[threadIdx.x] = 0;
}
void launchLong(int *p) { longLoop<<<1, 128>>>(p); }
