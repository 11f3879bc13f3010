// RUN: lanewise-nvcc -w %s -o %t && python3 %S/Inputs/verify.py %s %t
#include <cstdlib>

__constant__ int table[4];
__device__ int counters[4];

struct Indirect {
  int *data;
};

__global__ void bounds(int *g, int *next, Indirect indirect, int n) {
  __shared__ int first[4], second[4];
  int own[4] = {};
  first[n - 1] = second[n - 1] = own[n - 1] = table[n - 1] + counters[n - 1] + g[n - 1];
  g[n] = 1;                     // out-of-bounds
  g[0] = g[-1];                 // out-of-bounds
  g[next - g] = 1;              // out-of-bounds
  g[0] = ((char *)g)[4 * n];    // out-of-bounds
  first[n] = 1;                 // out-of-bounds
  own[n] = 1;                   // out-of-bounds
  g[0] = own[4];                // out-of-bounds
  g[0] = table[n];              // out-of-bounds
  atomicAdd(&counters[n], 1);   // out-of-bounds
  indirect.data[n] = 1;         // out-of-bounds
  (n > 2 ? g : next)[n] = 1;    // out-of-bounds
  (n > 9 ? g : nullptr)[0] = 1; // out-of-bounds
  // A pointer may leave its object, as long as the access does not.
  const int *fromOne = indirect.data - 1;
  g[0] = fromOne[1] + own[n - 2];
}

// Neither array is ever named in an access, and one ends where the other might start.
__global__ void throughStoredPointers(int *g, int n) {
  __shared__ int left[16], right[16], *both[3];
  int own[16];
  both[0] = left, both[1] = right, both[2] = own;
  __syncthreads();
  for (int i = 0; i < n - 1; i++)
    both[i][n] = i;
  g[0] = both[n - 4][n] + both[n - 3][n] + both[n - 2][n];
  both[n - 3][4 * n] = 1; // out-of-bounds
}

__global__ void alignment(char *g, float4 *odd) {
  *(int *)(g + 4) = 1;
  *(int *)(g + 2) = 1;        // misaligned-access
  const float4 whole = *odd;  // misaligned-access
  *(float *)g = whole.x + whole.y + odd->x;
}

__global__ void freed(int *g) {
  g[0] = 1; // use-after-free
}

__global__ void heap(int *g) {
  int *own = (int *)malloc(8);
  own[1] = 1;
  own[2] = 1; // out-of-bounds
  free(own);
  g[0] = own[1]; // use-after-free
}

__global__ void useHostMemory(int *host) { host[1] = host[0]; }

int main() {
  int *g, *next, *gone, *wide;
  cudaMalloc(&g, 16);
  cudaMallocManaged(&next, 16);
  cudaMalloc(&gone, 16);
  cudaMalloc(&wide, 64);
  cudaMemset(g, 0, 16);
  cudaMemset(wide, 0, 64);
  next[0] = 5;
  bounds<<<1, 1>>>(g, next, {g}, 4);
  throughStoredPointers<<<1, 1>>>(g, 4);
  alignment<<<1, 1>>>((char *)g, (float4 *)(wide + 2));
  cudaFree(gone);
  // The next allocation does not take its place.
  cudaMalloc(&wide, 16);
  freed<<<1, 1>>>(gone);
  heap<<<1, 1>>>(g);
  cudaMallocHost(&wide, 8);
  wide[0] = 1;
  useHostMemory<<<1, 1>>>(wide);
  // No refused access has been carried out.
  if (cudaDeviceSynchronize() != cudaSuccess || next[0] != 5 || wide[1] != 1)
    abort();
}
