// An index that is split into a block and a place in it keeps its stride if no subgroup straddles
// two blocks. That needs an aligned launch, so the proven `laneStride` stays unknown.
// RUN: lanewise analyze %s --local 64 --subgroup 16 --mcpu x86-64-v3 | grep -v '| *//' | FileCheck %s
// RUN: lanewise analyze %s --local 64 --subgroup 32 | FileCheck %s --check-prefix STRADDLES
// RUN: lanewise analyze %s --local 24 --subgroup 16 | FileCheck %s --check-prefix STRADDLES
// RUN: lanewise analyze %s --local 64 --subgroup 16 --format json | FileCheck %s --check-prefix JSON

// JSON: "name": "blocks",
// JSON-NEXT: "verdict": "strided",
// JSON-NEXT: "scope": "none",
// JSON-NEXT: "laneStride": null,
kernel void k(global const float *blocks, global const float *scales, global float *out) {
  int i = get_global_id(0);
  // CHECK: load blocks: contiguous (coalesced)
  // STRADDLES: <- load blocks: gather
  float x = blocks[(i / 16 * 4 + 1) * 16 + i % 16];
  // CHECK-NEXT: load blocks: contiguous (coalesced)
  x += blocks[(i >> 4 << 6) + (i & 15)];
  // CHECK-NEXT: load scales: broadcast
  x *= scales[i / 16];
  // CHECK-NEXT: store out: gather
  out[i / 12 * 48 + i % 12] = x;
}
// CHECK: line 16: gather: only where
