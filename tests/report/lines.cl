// A line is marked by what it assigns, stores or branches on, even where SROA leaves no instruction.
// RUN: lanewise analyze %s --local 64 --subgroup 16 | grep -v '| *//' | FileCheck %s

// CHECK: kernel marks, {{.*}}lines.cl:[[@LINE+1]]
kernel void marks(global int *out, global const int *in, int n) {
  // CHECK: [[@LINE+1]] uniform dispatch | int one = 1;
  int one = 1;
  // CHECK-NEXT: uniform work-group | int group
  int group = get_group_id(0);
  // CHECK-NEXT: uniform subgroup | int sum = {{.*}} <- load in: contiguous
  int sum = sub_group_reduce_add(in[get_local_id(0)]);
  // CHECK-NEXT: strided +1 | int i
  int i = get_local_id(0);
  // CHECK-NEXT: strided +1 | int copy = i;
  int copy = i;
  // CHECK-NEXT: strided -3 | int scaled
  int scaled = n - 3 * i;
  // CHECK-NEXT: uniform {{[a-z-]+}} | int cancelled
  int cancelled = (i + n) - copy;
  // CHECK-NEXT: divergent | int square
  int square = i * i;
  // CHECK-NEXT: uniform dispatch | for (int k = 0; k < n; k++){{$}}
  for (int k = 0; k < n; k++)
    // CHECK-NEXT: divergent | one += {{.*}} <- load in: broadcast, load in: strided +8 B (4 sectors instead of 2), load in: gather
    one += in[k] + in[2 * i] + in[square];
  // CHECK-NEXT: divergent | if (i < n) <- divergent branch
  if (i < n)
    // CHECK-NEXT: strided +4 B | out[i] = 0; <- store out: contiguous
    out[i] = 0;
  // CHECK-NEXT: divergent | while (square > n) <- divergent loop{{$}}
  while (square > n)
    // CHECK-NEXT: divergent | square /= 2;
    square /= 2;
  // CHECK-NEXT: divergent | atomic_add({{.*}} <- atomic out: broadcast
  atomic_add(out, one + group + sum + scaled + cancelled + square);
  // CHECK-NEXT: [[@LINE+1]] | }
}
// CHECK: lines 5 uniform, 4 strided, 6 divergent
// CHECK-NEXT: branches 2 of 3 divergent
// CHECK-NEXT: loops 1 of 2 divergent
// CHECK-NEXT: accesses 2 broadcast, 2 contiguous, 1 strided, 1 gather
