// From OpenCL C 2.0 on, the last work-group may be smaller, unless a flag or --local rules that out.
// RUN: lanewise analyze %s -cl-std=CL3.0 | FileCheck %s --check-prefixes=CHECK,PARTIAL
// RUN: lanewise analyze %s -cl-std=CL3.0 -cl-uniform-work-group-size | FileCheck %s --check-prefixes=CHECK,WHOLE
// RUN: lanewise analyze %s -cl-std=CL3.0 --local 8 | FileCheck %s --check-prefixes=CHECK,WHOLE
// RUN: lanewise run %s -cl-std=CL3.0 --global 11 --arg out=zeros:11 --print out | paste -sd ' ' | grep '^0 0 0 0 0 0 0 0 5 5 5$'
// RUN: %{refused} lanewise run %s -cl-std=CL3.0 --global 11 --arg out=zeros:11 --on vulkan | grep 'does not divide'
__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k(global int *out) {
  // PARTIAL: {{uniform work-group.* int [s]ize =}}
  // WHOLE: {{uniform dispatch.* int [s]ize =}}
  int size = get_local_size(0);
  // CHECK: {{uniform dispatch.* int [w]hole =}}
  int whole = get_enqueued_local_size(0);
  out[get_global_id(0)] = whole - size;
}
