// Atomics on local memory take no lock, even through generic pointers, and give each lane its result.
// RUN: %{wide} -cl-std=CL3.0 %s --local 16 | FileCheck %s --implicit-check-not=cmpxchg \
// RUN:   --implicit-check-not='atomicrmw add ptr addrspace({{[34]}})'
// RUN: %{agree} -cl-std=CL3.0 %s --global 128 --local 64 --arg out=zeros:8 --print out

// CHECK: atomicrmw add ptr addrspace(1)
kernel void k(global int *out) {
  local int counts[8], owners[64];
  int me = get_local_id(0), expected = 1;
  owners[me] = me % 2;
  if (me < 8)
    counts[me] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  bool won = atomic_compare_exchange_strong((atomic_int *)&owners[63 - me], &expected, me);
  atomic_fetch_add((atomic_int *)&counts[me * me % 8], won ? me : expected - 3);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (me < 8)
    atomic_add(&out[me], counts[me] + owners[me]);
}
