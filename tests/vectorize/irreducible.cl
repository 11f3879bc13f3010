// Lanes enter one cycle at different blocks.
// RUN: %{agree} %s --global 6 --arg out=zeros:6 --print out | FileCheck %s

// CHECK: 22 30 30 30 22 22
kernel void k(global int *out) {
  int x = get_global_id(0);
  if (x & 1)
    goto twice;
add:
  x += (x == 0 ? 1 : 0) + 1;
twice:
  x *= 2;
  if (x < 20)
    goto add;
  out[get_global_id(0)] = x;
}
