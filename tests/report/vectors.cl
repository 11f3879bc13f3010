// A vector of three components is contiguous both when it is packed and when it is padded.
// RUN: lanewise analyze %s | grep -v '| *//' | FileCheck %s
kernel void k(global const float *packed, global float3 *padded) {
  // CHECK: <- load packed: contiguous (coalesced)
  float3 v = vload3(get_global_id(0), packed);
  // CHECK-NEXT: <- store padded: contiguous (coalesced)
  padded[get_global_id(0)] = v;
}
