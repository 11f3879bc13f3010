// Lanes leave a loop with what they read in their own last iteration. The read after it is never
// reached, and its address is far outside the buffer.
// RUN: %{lavapipe} %s --global 8 --arg in=iota:64 --arg out=zeros:8 --arg far=68719476736 \
// RUN:   --print out | FileCheck %s
// CHECK: 3 8 18 23 28 38 43 53
kernel void search(global const uint *in, global uint *out, ulong far) {
  uint id = get_global_id(0), i = 7 * id, x;
  do
    x = in[i++];
  while (x % 5 != 3);
  if (x == 64)
    x += in[far];
  out[id] = x;
}
