// A kernel that only stores halves needs no device that computes with them.
// RUN: lanewise compile %s --target opencl -S -o - | FileCheck %s
// RUN: lanewise compile %s --target opencl -o %t && spirv-val --target-env opencl1.2 %t
// RUN: %{lavapipe} %s --global 64 --arg in=random:256 --arg bits=zeros:640 --arg out=zeros:64 \
// RUN:   --print bits --print out

// CHECK: OpCapability Float16Buffer
// CHECK-NOT: OpCapability Float16
// CHECK: vstore_half_r {{.*}} RTE
// CHECK: vstore_half_r {{.*}} RTP
// CHECK: vload_half
kernel void k(global float4 *in, global ushort *bits, global float *out) {
  int id = get_global_id(0);
  global half *halves = (global half *)bits + 10 * id;
  vstore_half4(in[id], 0, halves);
  vstore_half3_rtp(in[id].xyz * 1e-5f, 0, halves + 4);
  vstore_half((double)in[id].w, 7, halves);
  out[id] = vload_half(id % 8, halves) + vload_half3(id % 2, halves).y;
}
