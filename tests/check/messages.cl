void publish(local int *tile, int slot) {
  tile[slot] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void k(local int *tile, int n) {
  int i = get_global_id(0);
  if (i < n)
    publish(tile, i);
  for (int round = get_sub_group_id(); round < n; round++)
    barrier(CLK_LOCAL_MEM_FENCE);
}

// RUN: sh -c 'lanewise check %s -cl-std=CL2.0; test $? -eq 1' > %t
// RUN: FileCheck %s --strict-whitespace < %t
// CHECK:      messages.cl:3:3: error: some work-items of the work-group may not reach this barrier [divergent-barrier]
// CHECK-NEXT: {{^}}    3 |   barrier(CLK_LOCAL_MEM_FENCE);
// CHECK-NEXT: {{^}}      |   ^
// CHECK-NEXT: messages.cl:9:5: note: in 'publish', called here
// CHECK:      messages.cl:8:9: note: work-items may go different ways here
// CHECK:      messages.cl:7:11: note: get_global_id(0) differs between work-items
// CHECK-NEXT:   hint: let the whole work-group reach the barrier
// CHECK-NEXT: messages.cl:11:5: warning: in a work-group of 256 work-items, some work-items
// CHECK:      messages.cl:10:3: note: subgroups may leave the loop here in different iterations
// CHECK:      get_sub_group_id(), which differs between subgroups
// CHECK:      note: this happens in 3 work-groups of 256 work-items, with n = 2, subgroups of 32
// CHECK:        hint: give the whole work-group the same number of iterations
