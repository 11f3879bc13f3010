// OpenCL forbids returning before a barrier, but programs do it. The others must not be harmed.
// RUN: lanewise run %s --global 64 --local 64 --arg n=3 --arg out=zeros:4 --print out \
// RUN:   | paste -sd ' ' | FileCheck %s

// CHECK: 12 11 10 0
kernel void k(int n, global int *out) {
  local int tile[64];
  int i = get_local_id(0);
  if (i >= n)
    return;
  tile[i] = 10 + i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[n - 1 - i];
}
