// An index that wraps, reaches a clamp or crosses a row within a vector is not contiguous there.
// RUN: %{agree} %s --global 32 --arg a=iota:300 --arg shift=250 --arg row=21 --arg out=zeros:32 \
// RUN:   --print out | FileCheck %s

// CHECK: {{^}}250 0 19 11 251 0 20 11 252 0 0 12 253 0 1 12 254 1 2 12 255 2 3 12 0 3 4 12
kernel void k(global const int *a, int shift, int row, global int4 *out) {
  int i = get_global_id(0);
  out[i] = (int4)(a[(uchar)(i + shift)], a[clamp(i - 3, 0, 20)], a[(i + shift) % row],
                  a[(i + shift) / row]);
}
