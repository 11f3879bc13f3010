// A uniform loop under a divergent branch stays a loop on a scalar counter, with scalar loads.
// RUN: %{wide} %s --width 16 | FileCheck %s --implicit-check-not=gather
// RUN: %{agree} %s --global 6 --arg weights=iota:4 --arg n=4 --arg out=zeros:6 --print out \
// RUN:   | FileCheck %s --check-prefix=OUT

// CHECK: = load float, ptr addrspace(1)
// CHECK: icmp {{[a-z ]+}} i{{32|64}}
// CHECK: @llvm.masked.store.v16f32
// OUT: 0 6 0 18 0 30
kernel void k(global const float *weights, int n, global float *out) {
  size_t i = get_global_id(0);
  if (i & 1) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      sum += weights[j] * i;
    out[i] = sum;
  }
}
