// Work-group functions, with a short last subgroup, and with more subgroups than slots.
// DEFINE: %{run} = %{agree} %s -cl-std=CL3.0 --arg out=zeros:2 --print out
// RUN: %{run} --global 14,3 --local 7,3 | FileCheck %s -DITEMS=42
// RUN: %{run} --global 70,3 --local 70,3 --subgroup 2 | FileCheck %s -DITEMS=210
// CHECK: {{^}}0 [[ITEMS]]{{$}}
#include "Inputs/expect.h"

kernel void k(global int *out) {
  int i = get_local_linear_id(), width = get_local_size(0), n = width * get_local_size(1);
  EXPECT(work_group_reduce_add(i) == n * (n - 1) / 2);
  EXPECT(work_group_reduce_min(5 - i) == 6 - n);
  EXPECT(work_group_reduce_max((uint)(5 - i)) == UINT_MAX);
  EXPECT(work_group_scan_inclusive_add((long)i << 32) == (long)(i * (i + 1) / 2) << 32);
  EXPECT(work_group_scan_exclusive_add(0.5f) == i * 0.5f);
  EXPECT(work_group_scan_exclusive_max((double)i) == (i == 0 ? -INFINITY : i - 1));
  EXPECT(work_group_scan_exclusive_min(-i) == (i == 0 ? INT_MAX : 1 - i));
  EXPECT(work_group_all(i + 1) && !work_group_all(i != n - 1));
  EXPECT(work_group_any(i == n - 1) && !work_group_any(i < 0));
  for (int row = 0; row < 3; ++row)
    EXPECT(work_group_broadcast(i, 4, row) == row * width + 4);
  FINISH();
}
