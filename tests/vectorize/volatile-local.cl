// Volatile accesses to local memory become vector accesses, and lanes still see each other's steps.
// RUN: %{wide} %s --local 16 --width 16 | not grep volatile.*addrspace
// RUN: lanewise run %s --global 16 --local 16 --width 16 --arg out=zeros:16 --print out \
// RUN:   | paste -sd ' ' | FileCheck %s

// CHECK: {{^}}1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16{{$}}
kernel void k(global int *out) {
  volatile local int sums[24];
  int me = get_local_id(0);
  sums[me] = 0;
  sums[me + 8] = 1;
  for (int distance = 1; distance < 16; distance *= 2)
    sums[me + 8] += sums[me + 8 - distance];
  out[me] = sums[me + 8];
}
