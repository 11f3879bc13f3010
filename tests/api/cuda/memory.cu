// RUN: lanewise-nvcc %s -o %t && %t
#include "Inputs/expect.h"

#include <algorithm>
#include <vector>

__global__ void iota(int *out, int first) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  out[index] = first + index;
}

// The result is 2 only if the compiler allows for the two pointers naming one element.
__global__ void alias(int *a, int *b, long long index, int *out) {
  a[index] = 1;
  *b = 2;
  *out = a[index];
}

__global__ void overrunShared(int *out, int reach) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = 5;
  cells[-reach] = cells[reach] = 1;
  __syncthreads();
  *out = cells[0];
}

template <class T> static T read(const T *onDevice) {
  T value;
  OK(cudaMemcpy(&value, onDevice, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

static cudaMemoryType typeOf(const void *pointer) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

static void allocations() {
  int *pointer = (int *)1, host[4] = {};
  OK(cudaMalloc(&pointer, 0));
  EXPECT(!pointer);
  OK(cudaFree(nullptr));
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&pointer, size_t(1) << 60));
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&pointer, SIZE_MAX));

  size_t before, after, total;
  OK(cudaMemGetInfo(&before, &total));
  OK(cudaMalloc(&pointer, 12));
  OK(cudaMemGetInfo(&after, &total));
  EXPECT(after < before && before <= total && uintptr_t(pointer) % 256 == 0);
  EXPECT(typeOf(pointer + 2) == cudaMemoryTypeDevice && typeOf(host) == cudaMemoryTypeUnregistered);
  FAILS(cudaErrorInvalidValue, cudaMemcpy(pointer, host, 16, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(host, pointer, 4, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(nullptr, pointer, 4, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(host, pointer, 4, cudaMemcpyKind(7)));
  FAILS(cudaErrorInvalidValue, cudaMemset(pointer + 1, 0, 12));
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaFree(pointer + 1));
  FAILS(cudaErrorInvalidValue, cudaFreeHost(pointer));
  OK(cudaFree(pointer));
  FAILS(cudaErrorInvalidValue, cudaFree(pointer));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(host, pointer, 4, cudaMemcpyDeviceToHost));
}

// Neither a small overrun nor a pointer outside its allocation may disturb the neighbours.
static void neighbours(size_t count) {
  int *buffers[4], *out;
  OK(cudaMalloc(&out, sizeof *out));
  for (int *&buffer : buffers) {
    OK(cudaMalloc(&buffer, count * sizeof(int)));
    OK(cudaMemset(buffer, 0, count * sizeof(int)));
  }
  iota<<<1, 128>>>(buffers[1] + count, 1);
  iota<<<1, 128>>>(buffers[2] - 128, 1);
  for (int *buffer : buffers)
    EXPECT(read(buffer) == 0 && read(buffer + count - 1) == 0);
  for (const long long bias : {(long long)count, -1LL, -(long long)count}) {
    alias<<<1, 1>>>(buffers[1] + bias, buffers[1], -bias, out);
    EXPECT(read(out) == 2);
  }
  overrunShared<<<1, 32, 128>>>(out, 2000);
  EXPECT(read(out) == 5);
  for (int *buffer : buffers)
    OK(cudaFree(buffer));
}

static void largeTransfers() {
  std::vector<int> host(3'000'001), back(host.size());
  for (size_t index = 0; index < host.size(); ++index)
    host[index] = int(index);
  const size_t bytes = host.size() * sizeof(int);
  int *device;
  OK(cudaMalloc(&device, bytes));
  OK(cudaMemcpy(device, host.data(), bytes, cudaMemcpyDefault));
  OK(cudaMemset(device + 1, 255, bytes - 8));
  std::fill(host.begin() + 1, host.end() - 1, -1);
  OK(cudaMemcpy(back.data(), device, bytes, cudaMemcpyDeviceToHost));
  EXPECT(host == back);
}

static void pitched() {
  char host[4][3][5], part[2][2][2];
  for (int index = 0; index < 60; ++index)
    ((char *)host)[index] = char(index);
  cudaPitchedPtr device;
  OK(cudaMalloc3D(&device, make_cudaExtent(5, 3, 4)));
  EXPECT(device.pitch == 512);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(host, 5, 5, 3);
  copy.dstPtr = device;
  copy.extent = make_cudaExtent(5, 3, 4);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  OK(cudaMemset3D(device, 99, make_cudaExtent(4, 2, 3)));
  copy = {nullptr,
          make_cudaPos(3, 1, 2),
          device,
          nullptr,
          {},
          make_cudaPitchedPtr(part, 2, 2, 2),
          make_cudaExtent(2, 2, 2),
          cudaMemcpyDeviceToHost};
  OK(cudaMemcpy3D(&copy));
  EXPECT(part[0][0][0] == 99 && part[0][0][1] == 39 && part[0][1][0] == 43 && part[1][0][0] == 53);
  copy.srcPos.z = 3;
  FAILS(cudaErrorInvalidValue, cudaMemcpy3D(&copy));
  OK(cudaMemcpy2D(part, 2, (char *)device.ptr + 3, device.pitch, 2, 4, cudaMemcpyDeviceToHost));
  EXPECT(part[0][1][1] == 9 && part[1][0][0] == 13);
  FAILS(cudaErrorInvalidPitchValue,
        cudaMemcpy2D(part, 1, device.ptr, device.pitch, 2, 4, cudaMemcpyDeviceToHost));
}

static void hostMemory() {
  int *pinned, *mapped, *managed, own[64];
  OK(cudaMallocHost(&pinned, 64, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned + 1, 0));
  iota<<<1, 2>>>(mapped, 5);
  FAILS(cudaErrorInvalidValue, cudaHostGetDevicePointer(&mapped, own, 0));
  OK(cudaHostRegister(own + 8, 64, cudaHostRegisterMapped));
  FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(own, sizeof own, 0));
  EXPECT(typeOf(own + 8) == cudaMemoryTypeHost);
  iota<<<1, 2>>>(own + 8, 7);
  OK(cudaHostUnregister(own + 8));
  FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(own + 8));
  EXPECT(pinned[2] == 6 && own[9] == 8);
  FAILS(cudaErrorInvalidValue, cudaFree(pinned));
  OK(cudaFreeHost(pinned));

  OK(cudaMallocManaged(&managed, 64));
  EXPECT(typeOf(managed) == cudaMemoryTypeManaged);
  OK(cudaMemPrefetchAsync(managed, 64, cudaCpuDeviceId));
  OK(cudaMemPrefetchAsync(managed, 64, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));
  FAILS(cudaErrorInvalidValue, cudaMemPrefetchAsync(managed, 65, 0));
  FAILS(cudaErrorInvalidDevice, cudaMemAdvise(managed, 64, cudaMemAdviseSetAccessedBy, 3));
  OK(cudaFree(managed));
}

static void pools() {
  cudaMemPoolProps properties = {
      cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  properties.maxSize = 6000;
  cudaMemPool_t pool;
  OK(cudaMemPoolCreate(&pool, &properties));
  int *results, *scratch;
  OK(cudaMallocAsync(&results, 100 * sizeof(int), 0));
  for (int round = 0; round < 100; ++round) {
    OK(cudaMallocAsync(&scratch, 4096, pool, 0));
    iota<<<1, 32>>>(scratch, round);
    OK(cudaMemcpyAsync(results + round, scratch + 1, sizeof(int), cudaMemcpyDeviceToDevice));
    OK(cudaFreeAsync(scratch, 0));
  }
  FAILS(cudaErrorInvalidValue, cudaFreeAsync(scratch, 0));
  FAILS(cudaErrorMemoryAllocation, cudaMallocAsync(&scratch, 6001, pool, 0));
  for (int round = 0; round < 100; ++round)
    EXPECT(read(results + round) == round + 1);
  uint64_t used, highest;
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &highest));
  EXPECT(used == 0 && highest == 4096);
  OK(cudaMemPoolTrimTo(pool, 0));
  OK(cudaMemPoolDestroy(pool));
  OK(cudaFree(results));
}

int main() {
  allocations();
  neighbours(128);
  neighbours(1 << 19);
  largeTransfers();
  pitched();
  hostMemory();
  pools();
  OK(cudaGetLastError());
}
