// Another work-item's store through the same restrict pointer is seen after a barrier.
// RUN: %{agree} %s --global 2 --local 2 --arg out=zeros:4 --print out | FileCheck %s

// CHECK: 5 6 6 5
kernel void k(global int *restrict out) {
  int i = get_local_id(0);
  out[i] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[1 - i] = 6 - i;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[3 - i] = out[i];
}
