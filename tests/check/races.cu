// Races that are sure to happen, each beside the kernel that is right.
// RUN: python3 %S/Inputs/expect.py %s
// RUN: not lanewise check %s | FileCheck %s
// RUN: python3 %S/Inputs/apply.py %s %t.cu

// CHECK: races.cu:[[@LINE+9]]:12: error: thread [0,0,0] reads 's[63]', which thread [63,0,0] writes in no certain order [data-race]
// CHECK: races.cu:[[@LINE+7]]:8: note: thread [63,0,0] writes it here
// CHECK: note: this happens in a block of 64 threads
// CHECK: hint: put __syncthreads() before line [[@LINE+6]]
__global__ void reverse(int *p) {
  __shared__ int s[64];
  unsigned t = threadIdx.x;

  s[t] = p[t];
  p[t] = 1+s[63 - t]; // expect: data-race
}

__global__ void ownElement(int *p) {
  __shared__ int s[64];
  s[threadIdx.x] = p[threadIdx.x];
  p[threadIdx.x] = s[threadIdx.x];
}

// CHECK: error: thread [0,0,0] writes 'a[0][0]', which thread [0,15,0] reads
// CHECK: hint: put __syncthreads() before line [[@LINE+6]]
template <bool IsRight> __global__ void tiles(const float *in, float *out, int n) {
  __shared__ float a[16][16];
  float sum = 0;
  for (int base = 0; base < n; base += 16) {
    const float next = in[threadIdx.y * n + base + threadIdx.x];
    a[threadIdx.y][threadIdx.x] = next; // expect: data-race
    __syncthreads();
    for (int k = 0; k < 16; k++)
      sum += a[threadIdx.y][k] * a[k][threadIdx.x];
    if (IsRight)
      __syncthreads();
  }
  out[threadIdx.y * n + threadIdx.x] = sum;
}
template __global__ void tiles<false>(const float *, float *, int);

// CHECK: hint: put __syncwarp() before line [[@LINE+4]]
__global__ void neighbours(int *p) {
  __shared__ int s[128];
  s[threadIdx.x] = p[threadIdx.x];
  p[threadIdx.x] = s[threadIdx.x ^ 1]; // expect: data-race
}

__global__ void syncedWarp(int *p) {
  __shared__ int s[128];
  s[threadIdx.x] = p[threadIdx.x];
  __syncwarp();
  p[threadIdx.x] = s[threadIdx.x ^ 1];
}

__global__ void syncedOnlyWarp(int *p) {
  __shared__ int s[128];
  s[threadIdx.x] = p[threadIdx.x];
  __syncwarp();
  p[threadIdx.x] = s[threadIdx.x ^ 32]; // expect: data-race
}

__global__ void counter(int *p) {
  __shared__ int count;
  if (threadIdx.x == 0)
    count = 0;
  atomicAdd(&count, p[threadIdx.x]); // expect: data-race
  __syncthreads();
  p[threadIdx.x] = count;
}

// CHECK: note: the data must take the block past this branch
__global__ void underUniformData(const float *flag, int *p) {
  __shared__ int s[64];
  if (*flag > 0) {
    s[threadIdx.x] = p[threadIdx.x];
    p[threadIdx.x] = s[63 - threadIdx.x]; // expect: data-race
  }
}

__global__ void exclusiveData(const float *flag, int *p) {
  __shared__ int s[64];
  if (*flag > 0)
    s[threadIdx.x] = p[threadIdx.x];
  if (*flag <= 0)
    p[threadIdx.x] = s[63 - threadIdx.x];
}

__global__ void indexFromData(const int *where, int *p) {
  __shared__ int s[64];
  s[where[threadIdx.x]] = threadIdx.x;
  p[threadIdx.x] = s[threadIdx.x];
}

__global__ void onlyWinner(const int *in, int *p) {
  __shared__ int winner;
  if (in[threadIdx.x] == 7)
    winner = threadIdx.x;
  __syncthreads();
  p[threadIdx.x] = winner;
}

__global__ void sameValue(int *p, int n) {
  __shared__ int s;
  s = n + 1;
  p[threadIdx.x] = s;
}

// The two halves overlap only if the host passes too small an `n`.
__global__ void partitioned(int *p, int n) {
  extern __shared__ int memory[];
  memory[threadIdx.x] = p[threadIdx.x];
  memory[n + threadIdx.x] = 0;
  __syncthreads();
  p[threadIdx.x] = memory[2 * threadIdx.x];
}

// It is meant for a column of threads, where it has no race.
__global__ void column(int *p) {
  __shared__ int s[256];
  s[threadIdx.y] = p[threadIdx.y];
  s[threadIdx.y] += threadIdx.x;
}

__global__ void handOff(int *p) {
  __shared__ int value;
  __shared__ volatile int ready;
  ready = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    value = *p;
    __threadfence_block();
    ready = 1;
  }
  while (!ready) {}
  __threadfence_block();
  p[1 + threadIdx.x] = value;
}

// The race on `a` is within a warp, but a barrier for the warp would leave that on `b`.
// CHECK: hint: put __syncthreads() before line [[@LINE+5]]
__global__ void __launch_bounds__(256) product(const float *in, float *out) {
  __shared__ float a[16][16], b[16][16];
  a[threadIdx.y][threadIdx.x] = b[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x];
  float sum = 0;
  for (int k = 0; k < 16; k++)
    sum += a[threadIdx.y][k] * b[k][threadIdx.x]; // expect: data-race
  out[threadIdx.y * 16 + threadIdx.x] = sum;
}

// Every thread of a warp stores the warp's sum, so only another warp's read is a race.
__global__ void sumsOfWarps(int *p) {
  __shared__ int sums[32];
  sums[threadIdx.x / 32] = __reduce_add_sync(~0u, p[threadIdx.x]);
  p[threadIdx.x] = sums[threadIdx.x / 32];
  p[threadIdx.x] += sums[0]; // expect: data-race
}

// It is right if `n` is a power of two.
__global__ void downSweep(int *p, int n) {
  extern __shared__ int tree[];
  int t = threadIdx.x, offset = 1;
  for (int d = n >> 1; d > 0; d >>= 1)
    offset *= 2;
  for (int d = 1; d < n; d *= 2) {
    offset >>= 1;
    __syncthreads();
    if (t < d)
      tree[offset * (2 * t + 2) - 1] += tree[offset * (2 * t + 1) - 1];
  }
}

struct Pair {
  float key, value;
};
__device__ Pair larger(Pair a, Pair b) {
  Pair chosen = a.key > b.key ? a : b;
  return chosen;
}

// The copies of a struct argument are each thread's own.
__device__ Pair apply(Pair (*combine)(Pair, Pair), Pair a, Pair b) { return combine(a, b); }
__global__ void copiedArguments(Pair *p) { p[threadIdx.x] = apply(larger, p[threadIdx.x], {1, 2}); }

// It has no race with four rows of threads, which is what it is meant for.
__global__ void fourRows(int *p) {
  __shared__ int ring[8][32];
  ring[threadIdx.y % 8][threadIdx.x % 32] = 0;
  ring[(threadIdx.y + 4) % 8][threadIdx.x % 32] = 1;
  __syncthreads();
  p[threadIdx.y * 32 + threadIdx.x] = ring[7][threadIdx.x % 32];
}
