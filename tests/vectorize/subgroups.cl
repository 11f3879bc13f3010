// Subgroups follow the linear id across rows, the last one is short, and a ballot sees only the
// lanes that reach it.
// RUN: %{agree} %s --global 3,2 --local 3,2 --subgroup 4 --arg out=zeros:6 --print out | FileCheck %s

// CHECK: 6 0 3 0 6 0 3 10 6 1 3 0 6 3 3 10 9 0 5 0 9 4 5 2
kernel void k(global uint4 *out) {
  uint i = get_local_id(1) * 3 + get_local_id(0);
  uint4 result = {sub_group_reduce_add(i), sub_group_scan_exclusive_add(i),
                  sub_group_broadcast(i, get_sub_group_size() - 1), 0};
  if (i & 1)
    result.w = sub_group_ballot(1).x;
  out[i] = result;
}
