// An access names its buffer or variable as the source does.
// RUN: lanewise analyze %s --local 32 | grep -v '| *//' | FileCheck %s --implicit-check-not _Z
// RUN: lanewise analyze %s --local 32 --why %%sum | FileCheck %s --check-prefix WHY
namespace tables {
__device__ float weights[32];
}
extern __shared__ float dynamic[];
struct Arguments {
  float *x, *x1;
};

template <typename T> __device__ T fetch(const T *from, int i) {
  static __shared__ T cache[32];
  // CHECK: <- load in: {{.*}}, load cache:
  return from[i] + cache[i];
}

__global__ void k(const float *in, float *out, Arguments arguments, int n) {
  const int i = threadIdx.x;
  // WHY: the load from 'weights'
  // CHECK: <- load weights:
  float sum = tables::weights[i];
  // CHECK-NEXT: <- store dynamic:
  dynamic[i] = fetch(in, i);
  // CHECK-NEXT: load x: contiguous
  dynamic[i] += arguments.x[i];
  // CHECK-NEXT: load x: contiguous
  dynamic[i] += arguments.x[i + 32];
  // CHECK-NEXT: load x1: contiguous
  dynamic[i] += arguments.x1[i];
  for (float *row = out; row < out + n; row += 32)
    // CHECK: <- store out:
    row[i] = sum;
}
