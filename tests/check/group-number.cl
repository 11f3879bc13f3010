// A global id divided by the group's size is the group's number.
// RUN: python3 %S/Inputs/expect.py %s

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void k(int n) {
  int i = get_global_id(0);
  if (i / get_local_size(0) < n && i / 128 < n && i >> 6 < n)
    barrier(CLK_LOCAL_MEM_FENCE);
  if (i / 96 < n)
    barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
  if (i >> 5 < n)
    barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
  if (i / get_local_size(1) < n)
    barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
}
