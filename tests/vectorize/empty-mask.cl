// What no lane reaches must not run: the load and the store are wild, and the loop is endless.
// RUN: %{agree} %s --global 5 --arg out=iota:5 --arg far=0x10000000000 --arg step=0 --print out \
// RUN:   | FileCheck %s

// CHECK: 0 1 2 3 4
kernel void k(global int *out, long far, int step) {
  size_t i = get_global_id(0);
  if (out[i] > 100)
    out[i] = out[far];
  if (out[i] > 200)
    out[far] = 1;
  if (out[i] > 300)
    for (int j = 0; j < 10; j += step)
      out[i] += j;
}
