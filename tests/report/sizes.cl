// RUN: lanewise analyze %s --kernel rows | FileCheck %s --check-prefix=UNKNOWN
// RUN: lanewise analyze %s --kernel rows --local 16,4 --subgroup 16 | FileCheck %s --check-prefix=WIDE
// RUN: lanewise analyze %s --kernel rows --local 16,4 --subgroup 32 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: strided y+1 | int row
// UNKNOWN: store out: contiguous along x
// WIDE: uniform subgroup | int row
// WIDE: store out: contiguous (coalesced)
kernel void rows(global int *out, ulong width) {
  int row = get_local_id(1);
  out[row * width + get_local_id(0)] = 0;
}

// RUN: %{refused} lanewise analyze %s --local 8 | FileCheck %s --check-prefix=FIXED
// FIXED: sizes.cl:[[@LINE+1]]: error: --local contradicts 'fixed', which requires 32,1,1
__attribute__((reqd_work_group_size(32, 1, 1))) kernel void fixed(global int *out) { *out = 0; }
