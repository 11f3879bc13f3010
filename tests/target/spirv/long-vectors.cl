// Vulkan has vectors of up to four components, and OpenCL keeps those of 8 and 16.
// RUN: %{lavapipe} %s --global 4 --local 4 --arg in=random:4 --arg out=zeros:4 --arg n=3 --print out
// RUN: lanewise compile %s --target opencl -S -o - | FileCheck %s
// RUN: lanewise compile %s --target opencl --without Vector16 -S -o - \
// RUN:   | FileCheck %s --check-prefix=SHORT

// CHECK: OpCapability Vector16
// CHECK: OpIMul %v16uint
// SHORT-NOT: Vector16
// SHORT: OpIMul %uint
kernel void k(global uint16 *in, global uint16 *out, int n) {
  local uint16 shared[4];
  int id = get_local_id(0);
  uint16 v = in[id];
  for (int round = 0; round < n + id; ++round)
    v = v * v.sfedcba9876543210 + clz(v) + select(v, 7u, v > 0x80000000);
  shared[id] = v;
  barrier(CLK_LOCAL_MEM_FENCE);
  v = shuffle(shared[3 - id], v);
  v.lo ^= as_uint8(convert_short16(v) >> (short)3);
  v.hi += convert_uint8(floor(convert_float8(v.even & 255) * 0.25f));
  v.s0123 += as_uint4(convert_uchar16_sat(v >> 23));
  v[id] += any(as_int16(v) < 0) + all(as_int8(v.odd) > 0);
  out[id] = v;
}
