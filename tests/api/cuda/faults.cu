// RUN: lanewise-nvcc %s -o %t
// RUN: timeout 60 %t 2>&1 | FileCheck %s
// A fault of the host still ends the process, or goes to the program's own handler.
// RUN: not --crash %t default
// RUN: %t handler | FileCheck %s --check-prefix=HANDLER
#include "Inputs/expect.h"

#include <signal.h>
#include <unistd.h>

__global__ void store(int *out, long long index) { out[index] = 1; }

__global__ void require(int forbidden) {
  // CHECK: faults.cu:[[@LINE+2]]: void require(int): block: [2,0,0], thread: [5,0,0]
  // CHECK-SAME: Assertion `blockIdx.x * 64 + threadIdx.x != forbidden` failed.
  assert(blockIdx.x * 64 + threadIdx.x != forbidden);
}
// CHECK-NEXT: lanewise: error: the kernel 'require(int)' failed an assertion
// CHECK-NEXT: the kernel 'store(int*, long long)' made an illegal memory access at 0x10
// CHECK-NEXT: the kernel 'store(int*, long long)' made an illegal memory access

__global__ void trap() {
  // CHECK-NEXT: faults.cu:[[@LINE+1]]:{{[0-9]+}}: block: [0,0,0], thread: [0,0,0] traps.
  __builtin_trap();
}
// CHECK-NEXT: lanewise: error: the kernel 'trap()' trapped

// The other blocks wait for something that the first never gets to do.
__global__ void abandon(volatile int *flag, int *nowhere) {
  if (blockIdx.x == 0)
    *flag = *(volatile int *)nowhere;
  while (*flag == 0) {
  }
}
// CHECK-NEXT: lanewise: error: the kernel 'abandon({{.*}})' made an illegal memory access
// CHECK-NEXT: survived

static int *newZero() {
  int *zero;
  OK(cudaMallocManaged(&zero, sizeof *zero));
  *zero = 0;
  return zero;
}

static void expectSticky(cudaError_t code) {
  int *pointer;
  FAILS(code, cudaDeviceSynchronize());
  FAILS(code, cudaGetLastError());
  FAILS(code, cudaMalloc(&pointer, 4));
  LAUNCH_FAILS(code, store<<<1, 1>>>(nullptr, 0));
  OK(cudaDeviceReset());
  OK(cudaGetLastError());
}

static void faultOnHost(bool hasHandler) {
  if (hasHandler)
    signal(SIGSEGV, [](int) { _exit(write(1, "own handler\n", 12) != 12); });
  // HANDLER: own handler
  store<<<1, 1>>>(newZero(), 0);
  OK(cudaDeviceSynchronize());
  *(volatile int *)16 = 0;
}

int main(int count, char **words) {
  if (count > 1)
    faultOnHost(strcmp(words[1], "handler") == 0);

  require<<<4, 64>>>(-1);
  OK(cudaDeviceSynchronize());
  require<<<4, 64>>>(133);
  expectSticky(cudaErrorAssert);

  // What comes after a fault is skipped, except that a callback learns of it.
  static int later;
  static cudaError_t told;
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  static volatile bool isEnqueued;
  OK(cudaLaunchHostFunc(
      stream,
      [](void *) {
        while (!isEnqueued)
          usleep(100);
      },
      nullptr));
  store<<<64, 64, 0, stream>>>(nullptr, 4);
  store<<<1, 1, 0, stream>>>(&later, 0);
  OK(cudaStreamAddCallback(
      stream, [](cudaStream_t, cudaError_t status, void *) { told = status; }, nullptr, 0));
  isEnqueued = true;
  expectSticky(cudaErrorIllegalAddress);
  EXPECT(later == 0 && told == cudaErrorIllegalAddress);

  store<<<1, 1>>>(newZero(), 1LL << 40);
  expectSticky(cudaErrorIllegalAddress);
  trap<<<1, 32>>>();
  expectSticky(cudaErrorLaunchFailure);
  abandon<<<64, 32>>>(newZero(), nullptr);
  expectSticky(cudaErrorIllegalAddress);

  int *result = newZero();
  store<<<64, 64>>>(result, 0);
  OK(cudaDeviceSynchronize());
  EXPECT(*result == 1);
  puts("survived");
}
