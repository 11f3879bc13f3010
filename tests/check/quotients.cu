// A thread's place in its block drops out of these bounds and quotients, whatever the block's size.
// RUN: python3 %S/Inputs/expect.py %s

__global__ void sameOffset(int n, int pitch, unsigned count) {
  const int t = threadIdx.x;
  for (int i = t; i < n + t; i += pitch)
    __syncthreads();
  for (unsigned i = threadIdx.x; i < count + threadIdx.x; i += count / 4)
    __syncthreads();
  for (int i = n - t; i > -t; --i)
    __syncthreads();
  for (size_t i = threadIdx.x; i - threadIdx.x < count; i += blockDim.x)
    __syncthreads();
  for (int i = t; i < n - t; i += pitch)
    __syncthreads(); // expect: divergent-barrier
  for (int i = t; i < n + t; i += t + 1)
    __syncthreads(); // expect: divergent-barrier
  if (threadIdx.x - count < threadIdx.x)
    __syncthreads(); // expect: divergent-barrier
  __syncthreads();
}

__global__ void wholeBlocks(int n, int tiles) {
  for (int i = threadIdx.x; i < tiles * blockDim.x; i += blockDim.x)
    __syncthreads();
  const int rounded = (n + blockDim.x - 1) / blockDim.x * blockDim.x;
  for (int i = threadIdx.x; i < rounded; i += blockDim.x)
    __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; rounded > i; i += gridDim.x * blockDim.x)
    __syncthreads();
  for (int i = rounded - 1 - (int)threadIdx.x; i >= 0; i -= (int)blockDim.x)
    __syncthreads();
  const unsigned size = blockDim.x * blockDim.y;
  for (unsigned i = threadIdx.y * blockDim.x + threadIdx.x; i < tiles * size; i += size)
    __syncthreads();
  for (unsigned i = 4 * threadIdx.x; i < 4 * blockDim.x * tiles; i += 4 * blockDim.x)
    __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    __syncthreads(); // expect: divergent-barrier
  for (int i = threadIdx.x; i <= rounded; i += blockDim.x)
    __syncthreads(); // expect: divergent-barrier
  for (int i = threadIdx.x + 1; i < rounded; i += blockDim.x)
    __syncthreads(); // expect: divergent-barrier
  for (int i = threadIdx.y; i < rounded; i += blockDim.x)
    __syncthreads(); // expect: divergent-barrier
  for (int i = threadIdx.x; i < rounded; i += 32)
    __syncthreads(); // expect: divergent-barrier
  __syncthreads();
}

__global__ void quotients(unsigned n, unsigned k, int back) {
  for (unsigned i = threadIdx.x; i / blockDim.x * blockDim.x < n; i += blockDim.x)
    __syncthreads();
  const unsigned place = threadIdx.x + k * blockDim.x;
  if (place / blockDim.x < n && place / (2 * blockDim.x) < n && place - place % blockDim.x < n)
    __syncthreads();
  if (place / blockDim.y < n)
    __syncthreads(); // expect: divergent-barrier
  if (place % blockDim.x < n)
    __syncthreads(); // expect: divergent-barrier
  if ((int(threadIdx.x) + back * int(blockDim.x)) / int(blockDim.x) < 0)
    __syncthreads(); // expect: divergent-barrier
  __syncthreads();
}

__global__ void warps(int *p, int n) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
  int v = p[id];
  for (int row = id / warpSize; row < n; row += stride / warpSize)
    v += __shfl_down_sync(~0u, v, 1);
  for (int row = threadIdx.x >> 5; row < n; row += blockDim.x >> 5)
    v += __shfl_down_sync(~0u, v, 1);
  for (int i = id; i / 32 < n; i += stride)
    v += __shfl_down_sync(~0u, v, 1);
  for (int i = id; i < (n + 31) / 32 * 32; i += stride)
    v += __shfl_down_sync(~0u, v, 1);
  for (int i = threadIdx.x % 32; i < ((n + 31) & ~31); i += 32)
    v += __shfl_down_sync(~0u, v, 1);
  for (int i = id; i - id % 32 < n; i += stride)
    v += __shfl_down_sync(~0u, v, 1);
  for (int i = id; i - (threadIdx.x & 31) < n; i += stride)
    v += __shfl_down_sync(~0u, v, 1);
  if ((threadIdx.y * blockDim.x + threadIdx.x) / 32 < n)
    v += __shfl_down_sync(~0u, v, 1);
  for (int i = id; i / 16 < n; i += stride)
    v += __shfl_down_sync(~0u, v, 1); // expect: divergent-full-mask
  __syncthreads();
  p[id] = v;
}

__global__ void with_continue(const int *found, int *out, unsigned n) {
  const int size = blockDim.x;
  for (int place = threadIdx.x;;) {
    place += size;
    __syncthreads();
    if (*found < size && place / size * size < n)
      continue;
    __syncthreads();
    if (place / size * size >= n && *found <= 0)
      break;
  }
  out[threadIdx.x] = 1;
}
