// Threads meet again after a divergent loop, also when the kernel ends in a loop with barriers.
// RUN: python3 %S/Inputs/expect.py %s

__global__ void fill_then_loop(float *p, int n) {
  __shared__ float s[256];
  for (int i = threadIdx.x; i < 100; i += blockDim.x)
    s[i] = p[i];
  for (int t = 0; t < n; t++) {
    __syncthreads();
    p[t * 256 + threadIdx.x] = s[0];
  }
}

__global__ void nests_and_breaks(float *p, int n) {
  for (int y = threadIdx.y; y < n; y += blockDim.y)
    for (int x = threadIdx.x; x < n; x += blockDim.x) {
      if (p[x] < 0)
        break;
      p[y * n + x] = 0;
    }
  if (threadIdx.x < 7)
    while (p[threadIdx.x] > 0)
      p[threadIdx.x] -= 1;
  for (int t = 0; t < n; t++)
    __syncthreads();
  do {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
      p[i] += 1;
    __syncthreads();
  } while (--n);
}

// The threads that return miss the barrier, which is a warning.
__global__ void either_of_two_loops(float *p, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    if (p[i] < 0)
      return;
  if (blockIdx.x == 0)
    for (int t = 0; t < n; t++)
      __syncthreads(); // expect: divergent-barrier
  else
    for (int d = 16; d; d /= 2)
      p[threadIdx.x] += __shfl_down_sync(~0u, p[threadIdx.x], d);
}

__global__ void barrier_in_the_first_loop(float *p, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    __syncthreads(); // expect: divergent-barrier
  for (int t = 0; t < n; t++)
    __syncthreads();
}

__global__ void guard_in_the_second_loop(float *p, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    p[i] = 0;
  for (int t = 0; t < n; t++) {
    if (p[threadIdx.x] > t)
      continue;
    __syncthreads(); // expect: divergent-barrier
  }
}

__global__ void counter_of_the_first_loop(float *p, int n) {
  int i = threadIdx.x;
  for (; i < n; i += blockDim.x)
    p[i] = 0;
  for (int t = 0; t < i; t++)
    __syncthreads(); // expect: divergent-barrier
  p[threadIdx.x] = 1;
}
