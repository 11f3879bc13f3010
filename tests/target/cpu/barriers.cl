// Values, a boolean and a private array live across barriers in a loop, in groups that do not fill
// their vectors.
// RUN: %{agree} %s --global 38 --local 19 --arg steps=3 --arg out=zeros:38 --print out | FileCheck %s
// RUN: %{agree} %s --global 6,4 --local 3,4 --arg steps=5 --arg out=zeros:24 --print out

// CHECK: {{^}}6 -9 12 -15
kernel void k(int steps, global int *out) {
  local int ring[32];
  int size = get_local_size(0) * get_local_size(1);
  int me = get_local_id(1) * get_local_size(0) + get_local_id(0);
  int seen[8], value = me;
  bool odd = (out[get_group_id(0) * size + me] + me) & 1;
  for (int step = 0; step < steps; step++) {
    ring[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    seen[step] = value = ring[(me + 1) % size];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  int sum = 0;
  for (int step = 0; step < steps; step++)
    sum += seen[step];
  out[get_group_id(0) * size + me] = odd ? -sum : sum;
}
