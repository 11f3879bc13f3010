// Adjacent, reversed and interleaved elements need no gather or scatter.
// RUN: %{wide} %s --local 16 | FileCheck %s --implicit-check-not=gather --implicit-check-not=scatter
// RUN: %{agree} %s --global 3 --arg a=iota:6 --arg v=iota:3 --arg n=3 --arg out=zeros:3 --print out \
// RUN:   | FileCheck %s --check-prefix=OUT

// CHECK-DAG: load <16 x i32>
// CHECK-DAG: load <64 x i32>
// CHECK-DAG: store <64 x i32>
// OUT: 6 5 4 3 12 11 10 9 18 17 16 15
kernel void k(global const int *a, global const int4 *v, ulong n, global int4 *out) {
  size_t i = get_global_id(0);
  out[i] = v[i].wzyx + a[i] + a[n - 1 - i] + a[2 * i + 1];
}
