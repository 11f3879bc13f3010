// RUN: lanewise-nvcc -std=c++17 %s -o %t && %t | FileCheck %s
// A second run finds its kernels in the cache.
// RUN: %t | FileCheck %s
#include "Inputs/expect.h"

#include <cooperative_groups.h>

struct alignas(32) Wide {
  double values[5];
  char last;
};
struct Empty {};

__global__ void takeAll(char c, Wide wide, bool flag, Empty, float3 v, short s, double *out) {
  *out = c + wide.values[4] + wide.last + flag + v.z + s;
}

__global__ void number(int *out) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int index = block * blockDim.x * blockDim.y * blockDim.z + thread;
  out[index] = index;
}

__global__ void __launch_bounds__(128) reverse(int *data, int offset) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (offset < 0)
    return;
  dynamic[offset + threadIdx.x] = fixed[blockDim.x - 1 - threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = dynamic[offset + threadIdx.x];
}

__global__ void say(int number) { printf("kernel %d\n", number); }

__constant__ int factors[4] = {1, 2, 3, 4};
__device__ int total = 100;
__managed__ int shared[2] = {7, 8};
__global__ void accumulate() {
  atomicAdd(&total, factors[threadIdx.x] * shared[0]);
  shared[1] = 9;
}

struct LaunchesOutsideMain {
  LaunchesOutsideMain() {
    say<<<1, 1>>>(1);
    OK(cudaGetLastError());
  }
  ~LaunchesOutsideMain() { say<<<1, 1>>>(5); }
} launchesOutsideMain;

static void arguments(void *memory) {
  double *out = (double *)memory;
  takeAll<<<1, 1>>>(1, {{0, 0, 0, 0, 20}, 3}, true, {}, {0, 0, 400}, 5000, out);
  OK(cudaDeviceSynchronize());
  EXPECT(*out == 5425);

  int *numbers = (int *)memory;
  number<<<dim3(2, 3, 2), dim3(5, 3, 2)>>>(numbers);
  OK(cudaDeviceSynchronize());
  for (int index = 0; index < 360; ++index)
    EXPECT(numbers[index] == index);

  cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  cudaLaunchConfig_t configuration = {1, 64, 256, nullptr, &cooperative, 1};
  OK(cudaLaunchKernelEx(&configuration, reverse, numbers, char(0)));
  OK(cudaDeviceSynchronize());
  EXPECT(numbers[0] == 63 && numbers[63] == 0);
  configuration.gridDim = 1 << 20;
  FAILS(cudaErrorCooperativeLaunchTooLarge,
        cudaLaunchKernelEx(&configuration, reverse, numbers, 0));
}

static void configurations(int *numbers) {
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, number<<<0, 1>>>(numbers));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, number<<<1, 1025>>>(numbers));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, number<<<1, dim3(32, 32, 2)>>>(numbers));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, number<<<1, dim3(1, 1, 65)>>>(numbers));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, number<<<dim3(1, 65536), 1>>>(numbers));
  LAUNCH_FAILS(cudaErrorInvalidValue, reverse<<<1, 129>>>(numbers, -1));
  LAUNCH_FAILS(cudaErrorInvalidValue, reverse<<<1, 64, (47 << 10) + 1>>>(numbers, -1));
  LAUNCH_FAILS(cudaErrorInvalidResourceHandle, number<<<1, 1, 0, (cudaStream_t)numbers>>>(numbers));
  FAILS(cudaErrorInvalidDeviceFunction, cudaLaunchKernel(configurations, 1, 1, nullptr));
  reverse<<<1, 64>>>(numbers, -1);
  OK(cudaGetLastError());

  FAILS(cudaErrorInvalidValue,
        cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 163 << 10));
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
  reverse<<<1, 64, 100 << 10>>>(numbers, (25 << 10) - 64);
  OK(cudaDeviceSynchronize());
  EXPECT(numbers[0] == 0 && numbers[63] == 63);
}

static void occupancy() {
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, reverse));
  EXPECT(attributes.sharedSizeBytes == 1024 && attributes.maxThreadsPerBlock == 128);
  EXPECT(attributes.ptxVersion == 80 && attributes.maxDynamicSharedSizeBytes == 100 << 10);
  int blocks, grid, block;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, number, 225, 0));
  EXPECT(blocks == 8);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 32, 39 << 10));
  EXPECT(blocks == 4);
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, reverse));
  EXPECT(block == 128 && grid == 16 * device.multiProcessorCount);
}

__global__ void countGrid(int *counts) {
  atomicAdd(&counts[0], 1);
  cooperative_groups::this_grid().sync();
  atomicAdd(&counts[1], counts[0] == gridDim.x * blockDim.x);
}

// Exactly as many blocks as the occupancy says can wait for each other.
static void fullGrid(int *counts) {
  int grid, block;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, countGrid, 0, 32));
  counts[0] = counts[1] = 0;
  void *operands[] = {&counts};
  FAILS(cudaErrorCooperativeLaunchTooLarge,
        cudaLaunchCooperativeKernel(countGrid, grid + 1, block, operands));
  OK(cudaLaunchCooperativeKernel(countGrid, grid, block, operands));
  OK(cudaDeviceSynchronize());
  EXPECT(counts[1] == grid * 32);
}

static void variables() {
  EXPECT(shared[0] == 7 && shared[1] == 8);
  shared[0] = 2;
  const int changed[] = {30, 40};
  OK(cudaMemcpyToSymbol(factors, changed, sizeof changed, 2 * sizeof(int)));
  accumulate<<<1, 4>>>();
  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
  EXPECT(value == 246 && shared[1] == 9);
  size_t bytes;
  OK(cudaGetSymbolSize(&bytes, factors));
  EXPECT(bytes == 16);
  void *address;
  OK(cudaGetSymbolAddress(&address, total));
  OK(cudaMemset(address, 1, sizeof total));
  OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
  EXPECT(value == 0x01010101);
  FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(factors, changed, sizeof changed, 12));
  FAILS(cudaErrorInvalidSymbol, cudaGetSymbolSize(&bytes, value));
  FAILS(cudaErrorInvalidMemcpyDirection,
        cudaMemcpyToSymbol(total, &value, 4, 0, cudaMemcpyDeviceToHost));
}

static int launchWhileConfiguring() {
  say<<<1, 1>>>(2);
  return 3;
}

int main() {
  int *memory;
  OK(cudaMallocManaged(&memory, 4096));
  arguments(memory);
  configurations(memory);
  occupancy();
  fullGrid(memory);
  variables();
  // A reset frees all memory, and gives variables their initial values.
  OK(cudaDeviceReset());
  FAILS(cudaErrorInvalidValue, cudaFree(memory));
  variables();

  say<<<1, 2>>>(launchWhileConfiguring());
  // Nothing waits for this launch, nor for the destructor's.
  say<<<1, 1>>>(4);
}
// CHECK: kernel 1
// CHECK-NEXT: kernel 2
// CHECK-NEXT: kernel 3
// CHECK-NEXT: kernel 3
// CHECK-NEXT: kernel 4
// CHECK-NEXT: kernel 5
