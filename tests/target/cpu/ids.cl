// Every query, for any shape of group, a dimension that is a variable, and ids past 32 bits.
// RUN: %{agree} %s -cl-std=CL3.0 --global 6,4,2 --local 3,2,2 --offset 1,2,3 --arg out=zeros:192 --print out
// RUN: %{agree} %s -cl-std=CL3.0 --global 40,2 --local 20,2 --arg out=zeros:320 --print out
// RUN: %{agree} %s -cl-std=CL3.0 --global 1,9 --local 1,9 --arg out=zeros:36 --print out
// RUN: %{agree} %s -cl-std=CL3.0 --global 2 --local 1 --offset 4294967295 --arg out=zeros:8 --print out | FileCheck %s

// CHECK: {{^}}4294967295 0 0 1 2 2 4294967295 1 0 0 0 1 1 1 0 1
// CHECK-SAME: 4294967296 0 1 1 2 2 4294967295 1
kernel void k(global ulong8 *out) {
  for (uint d = 0; d < 4; d++)
    out[4 * get_global_linear_id() + d] =
        (ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_local_size(d),
                 get_global_size(d), get_num_groups(d), get_global_offset(d), get_work_dim());
}
