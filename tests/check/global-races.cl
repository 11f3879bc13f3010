// In global memory, a race is reported only where no choice of the host could avoid it.
// RUN: python3 %S/Inputs/expect.py %s
// RUN: not lanewise check %s | FileCheck %s

// CHECK: hint: no barrier orders different work-groups: write to another buffer
kernel void shift(global int *p, int n) {
  size_t i = get_global_id(0);
  int next = p[i + 1];
  p[i] = next; // expect: data-race
}

// CHECK: work-item [0,0,0] of work-group [1,0,0] reads 'total[0]', which work-item [0,0,0] of work-group [0,0,0] writes
// CHECK: hint: use an atomic, or give each work-item its own element
kernel void sum(global const int *in, global int *total) {
  if (get_local_id(0) == 0)
    *total += in[get_group_id(0)]; // expect: data-race
}

kernel void atomicSum(global const int *in, global int *total) {
  atomic_add(total, in[get_global_id(0)]);
}

kernel void singleTask(global int *total) { *total += 1; }

kernel void flag(global const int *in, global int *done) { *done = 1; }

kernel void builtInSize(global int *out) { out[4 * get_group_id(0) + get_local_id(0)] += 1; }

kernel void rows(global int *p, int from, int to) {
  p[to + get_global_id(0)] = p[from + get_global_id(0) + 1];
}

// CHECK: hint: put barrier(CLK_GLOBAL_MEM_FENCE) before line [[@LINE+4]]
kernel void pairs(global int *p) {
  size_t i = get_global_id(0);
  int other = p[i ^ 1];
  p[i] = other; // expect: data-race
}
