// A subgroup may wait for a later one, as cl_khr_subgroups promises.
// RUN: for device in cpu interp; do lanewise run %s -cl-std=CL3.0 --global 128 --local 64 --on $device \
// RUN:   --arg out=zeros:2 --print out | xargs | grep -x '4321 4321' || exit 1; done
kernel void k(global int *out) {
  local atomic_uint turn;
  if (get_local_id(0) == 0)
    atomic_store(&turn, get_num_sub_groups() - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  while (atomic_load(&turn) != get_sub_group_id()) {
  }
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_local_id() == 0) {
    out[get_group_id(0)] = out[get_group_id(0)] * 10 + get_sub_group_id() + 1;
    atomic_store(&turn, get_sub_group_id() - 1);
  }
}
