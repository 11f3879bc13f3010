// An assignment to a component leaves the others to other work-items.
// RUN: %{agree} %s --global 8 --arg p=zeros:2 --arg q=iota:8 --print p | grep -x '1 2 3 4 5 6 7 8'
// RUN: %{agree} %s --global 8 --arg p=zeros:2 --arg q=iota:8 --print q | FileCheck %s
// CHECK: {{^}}3 2 1 0 9 5 8 7 8 9 10 11

kernel void k(global int4 *p, global int4 *q) {
  const int me = get_global_id(0);
  p[me / 4][me % 4] = me + 1;
  if (me == 0) {
    q[0] = q[0].wzyx;
    q[1].zx = q[2].xy;
  }
}
