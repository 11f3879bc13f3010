// Through the driver, and in a launch whose last work-group is partial.
// RUN: python3 %S/Inputs/verify.py %s --each lanewise run %s -cl-std=CL3.0 --on opencl --global 80 \
// RUN:   --local 32 --arg g=zeros:96 --arg s=local:128 --arg c=zeros:4
// RUN: lanewise run %s -cl-std=CL3.0 --kernel neighbouringComponents --on interp --sanitize \
// RUN:   --global 2 --arg g=zeros:8 --arg s=local:4 --arg c=zeros:4

#define PARAMETERS global int *g, local int *s, constant int *c

kernel void wrongFence(PARAMETERS) {
  const int me = get_global_id(0);
  g[me] = s[get_local_id(0)] = me; // data-race
  barrier(CLK_LOCAL_MEM_FENCE);
  if (g[me ^ 1] == -1) // data-race
    g[95] = s[get_local_id(0) ^ 1];
}

kernel void rightFence(PARAMETERS) {
  const int me = get_global_id(0);
  g[me] = me;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (g[me ^ 1] == -1)
    g[95] = 1;
}

kernel void waitsForLaterGroup(PARAMETERS) {
  if (get_global_id(0) == 32) {
    g[1] = 5;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(g, 1);
  }
  if (get_global_id(0) == 0) {
    while (atomic_add(g, 0) == 0) {
    }
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    g[2] = g[1];
  }
}

kernel void exits(PARAMETERS) {
  if (get_local_id(0) == 3)
    return;
  barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
}

kernel void bounds(PARAMETERS) {
  const int me = get_local_id(0);
  s[me + 1] = 1;                // out-of-bounds
  g[get_global_id(0)] = c[me];  // out-of-bounds
  if (get_global_id(0) == 47)
    vstore4(0, 0, g + 93); // out-of-bounds
}

kernel void neighbouringComponents(PARAMETERS) {
  global int4 *v = (global int4 *)g;
  if (get_global_id(0) == 0)
    v[0].x = v[0].z;
  if (get_global_id(0) == 1)
    v[0].wy = v[1].xy; // data-race
  if (get_global_id(0) == 2)
    v[1].yz = 0; // data-race
}

kernel void components(PARAMETERS) {
  int4 v;
  v.xy = 1;
  if (get_global_id(0) > 0)
    return;
  *(global int4 *)g = v;
  g[4] = v.y;
  g[5] = v.z; // uninitialized-read
}
