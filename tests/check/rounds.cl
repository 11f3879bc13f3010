// A barrier belongs to an iteration, and a loop over whole groups runs equally often in each work-item.
// RUN: python3 %S/Inputs/expect.py %s -- %s --level data-race=off
// RUN: lanewise analyze %s --kernel skips | grep 'loops *1 of 1 divergent'

__attribute__((reqd_work_group_size(256, 1, 1))) kernel void strides(void) {
  for (int i = get_local_id(0); i < 1024; i += 256)
    barrier(CLK_GLOBAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < 900; i += 300)
    barrier(CLK_GLOBAL_MEM_FENCE);
  for (int i = get_local_id(0); i < 1000; i += 256)
    barrier(CLK_GLOBAL_MEM_FENCE); // expect: divergent-barrier
  for (int i = get_local_id(0); i < 1024; i += 128)
    barrier(CLK_GLOBAL_MEM_FENCE); // expect: divergent-barrier
  for (int i = get_local_id(0); i <= 1024; i += 256)
    barrier(CLK_GLOBAL_MEM_FENCE); // expect: divergent-barrier
}

kernel void skips(global int *left, int stop) {
  for (;;) {
    if (left[get_global_id(0)]-- > 0)
      continue;
    barrier(CLK_GLOBAL_MEM_FENCE); // expect: divergent-barrier
    if (stop)
      break;
  }
}

kernel void waits(global int *left, int stop) {
  for (;;) {
    while (left[get_global_id(0)]-- > 0) {
    }
    if (left[0] == 7)
      continue;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (stop)
      break;
  }
}

kernel void copies(global int *from, local int *to) {
  event_t done = 0;
  if (get_local_id(0) == 0)
    done = async_work_group_copy(to, from, 4, 0); // expect: divergent-barrier
  wait_group_events(1, &done);
}
