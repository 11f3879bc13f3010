// A warp is wider than a register, and a shuffle by variable lanes still stays in registers.
// RUN: %{wide} %s --local 32 | FileCheck %s
// RUN: %{agree} %s --global 32 --local 32 --arg from=iota:32 --arg out=zeros:32 --print out | FileCheck %s --check-prefix=VALUES

// CHECK-COUNT-4: @llvm.x86.avx512.permvar.si.512
// VALUES: 3 10 17 24 31 6 13 20 27 2 9 16 23 30 5 12 19 26 1 8 15 22 29 4 11 18 25 0 7 14 21 28
__global__ void k(const int *from, float *out) {
  out[threadIdx.x] = __shfl_sync(~0U, float(from[threadIdx.x]), 7 * from[threadIdx.x] + 3);
}
