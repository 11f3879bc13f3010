// Lanes that use one index of a private array touch adjacent memory, whatever the access's width.
// RUN: %{wide} %s --local 16 -DINDEX=n | FileCheck %s --implicit-check-not=gather \
// RUN:   --implicit-check-not=scatter
// RUN: %{agree} %s -DINDEX=i --global 4 --arg n=5 --arg out=zeros:4 --print out \
// RUN:   | FileCheck %s --check-prefix=OUT

// CHECK: store <16 x i32>
// OUT: 0 258 516 774
kernel void k(uint n, global uint *out) {
  size_t i = get_global_id(0);
  uint words[100];
  for (uint j = 0; j <= n; j++)
    words[j] = j + i;
  ((uchar *)words)[4 * INDEX + 1] = i;
  out[i] = words[INDEX];
}
