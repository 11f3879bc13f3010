// The code before a `break` stays in its loop, which still has to be recognized as one that waits.
// RUN: timeout 60 %{agree} %s --global 64 --local 64 --arg out=zeros:2 --print out | FileCheck %s
// CHECK: 1 7
__global__ void k(int *out) {
  if (threadIdx.x == 32)
    atomicExch(&out[0], 1);
  if (threadIdx.x == 0)
    for (;;) {
      if (atomicAdd(&out[0], 0) == 0)
        continue;
      atomicExch(&out[1], 7);
      break;
    }
}
