// Lanes that update one address share one atomic instruction, and each gets its own old value.
// RUN: %{wide} %s --local 16 | FileCheck %s
// RUN: %{agree} %s --global 7 --arg out=zeros:8 --print out | FileCheck %s --check-prefix=OUT

// CHECK: atomicrmw add
// CHECK-NOT: atomicrmw
// OUT: 18 0 0 1 0 3 7 12
kernel void k(global int *out) {
  int i = get_global_id(0);
  if (i != 3)
    out[i + 1] = atomic_add(out, i);
}
