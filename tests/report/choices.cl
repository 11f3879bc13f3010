// The report says in which order the work-items run, and why.
// RUN: lanewise analyze %s --mcpu x86-64-v3 | FileCheck %s
// RUN: lanewise analyze %s --mcpu x86-64-v3 --kernel across --format json | FileCheck %s --check-prefix JSON

// JSON: "choices": [
// JSON-NEXT: "only the work-items that pass the guard at its start are run",
// CHECK: on x86-64-v3: width 8
// CHECK-NEXT: only the work-items that pass the guard
// CHECK-NEXT: the lanes lie along y, because more accesses are contiguous there than along x
// CHECK-NOT: gather
kernel void across(global float *grid, int n) {
  int row = get_global_id(0), column = get_global_id(1);
  if (row < n)
    grid[row * n + column] *= 2;
}

// CHECK: on x86-64-v3: width 16, because that leaves registers for several rows
// CHECK-NEXT: a loop does 8 iterations for each vector in turn, because each work-item walks down a column
// CHECK-NEXT: each lane does 4 work-items along y at once, because they share loads in a loop
kernel void down(global float *out, global const float *a, global const float *b, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  for (int k = 0; k < n; k++)
    out[y * n + x] += a[y * n + k] * b[k * n + x];
}

// CHECK: on x86-64-v3: width 8
// CHECK-NEXT: a loop loads blocks of 4 and transposes them, because each work-item walks along a row
kernel void along(global float *out, global const float *a, int n) {
  int x = get_global_id(0);
  for (int k = 0; k < n; k++)
    out[x] += a[x * n + k];
}

// CHECK: on x86-64-v3: width 4, because the memory that more lanes walk along could clash in the cache
kernel void pages(global float *a, global const float *b) {
  int first = get_global_id(0) * 1024;
  for (int k = 1; k < 1024; k++)
    a[first + k] += a[first + k - 1] * b[first + k];
}
