// A launch whose blocks wait for each other ends if one of them faults, or is in a deadlock.
// RUN: lanewise-nvcc %s -o %t
// RUN: timeout 60 %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: timeout 60 %t 2>&1 | FileCheck %s --check-prefix=DEADLOCK
#include <stdio.h>

// FAULT: {{^}}cudaErrorIllegalAddress
// DEADLOCK: deadlock in '{{.*}}': each thread of block [99,0,0] that has not exited
// DEADLOCK: {{^}}cudaErrorLaunchFailure
__global__ void waitForLast(volatile int *flag, int *target, bool faults) {
  if (blockIdx.x != gridDim.x - 1) {
    while (*flag == 0)
      ;
    return;
  }
  if (faults)
    *target = 1;
  if (threadIdx.x < 16)
    __syncwarp();
  else
    __syncthreads();
  *flag = 1;
}

int main(int count, char **) {
  int *flag;
  cudaMalloc(&flag, sizeof *flag);
  cudaMemset(flag, 0, sizeof *flag);
  waitForLast<<<100, 32>>>(flag, nullptr, count > 1);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
