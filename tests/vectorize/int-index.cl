// Without the facts of a launch an id has 64 bits. An `int` made from it still gives vector accesses.
// RUN: %{wide} %s --width 16 | FileCheck %s
// RUN: %{agree} %s --global 40 --offset 4294967280 --arg in=iota:256 --arg out=zeros:64 --print out

// CHECK-DAG: load{{.*}}<16 x float>
// CHECK-DAG: load{{.*}}<32 x float>
// CHECK-DAG: store{{.*}}<16 x float>
kernel void k(global const float *in, global float *out) {
  int i = get_global_id(0);
  out[i + 16] = in[i + 17] + in[2 * i + 40];
}
