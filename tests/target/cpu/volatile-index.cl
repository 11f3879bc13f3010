// A private index that is declared volatile still gives contiguous accesses.
// RUN: %{wide} --local 64 %s | FileCheck %s --implicit-check-not=' volatile '

// CHECK: load <16 x float>
// CHECK: store <16 x float>
kernel void copy(global const float *in, global float *out) {
  volatile int i = get_global_id(0);
  out[i] = in[i];
}
