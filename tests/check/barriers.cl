// RUN: python3 %S/Inputs/expect.py %s
// RUN: clang -cl-std=CL2.0 -Xclang -cl-ext=+all --target=spirv64 -g -O0 -S -emit-llvm -DFROM_CLANG %s -o %t.ll
// RUN: python3 %S/Inputs/expect.py %s -- %t.ll
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void after_return(global int *out, int n) {
  if (get_global_id(0) >= n)
    return;
  SYNC; // expect: divergent-barrier
}

kernel void whole_groups_return(global int *out, int n) {
  if (get_global_id(0) - get_local_id(0) >= n || out[get_group_id(1)] == 0)
    return;
  SYNC;
}

kernel void one_in_each_arm(global int *out) {
  if (get_local_id(0) & 1)
    SYNC; // expect: divergent-barrier
  else
    SYNC; // expect: divergent-barrier
  SYNC;
}

kernel void uniform_within_divergent(global int *out, int n) {
  if (out[get_global_id(0)])
    for (int i = 0; i < n; i++)
      if (i & 1)
        SYNC; // expect: divergent-barrier
}

kernel void break_after_it(global int *out, int n) {
  for (int i = 0; i < n; i++) {
    SYNC; // expect: divergent-barrier
    if (out[get_global_id(0)] == i)
      break;
  }
  SYNC;
}

kernel void continue_between_two(global int *out, int n) {
  for (int i = 0; i < n; i++) {
    SYNC;
    if (out[get_global_id(0)] == i)
      continue;
    SYNC; // expect: divergent-barrier
  }
}

kernel void count_from_a_divergent_loop(global int *out) {
  int i = 0;
  while (out[get_global_id(0) + i])
    i++;
  SYNC;
  if (i > 3)
    SYNC; // expect: divergent-barrier
}

kernel void flag_set_by_some(global int *out) {
  bool seen = false;
  if (out[get_global_id(0)])
    seen = true;
  if (seen)
    SYNC; // expect: divergent-barrier
}

kernel void cases(global int *out, int n) {
  switch (n) {
  case 1:
    SYNC;
  }
  switch (get_local_id(0)) {
  case 0:
    out[0] = 1;
  case 1:
    SYNC; // expect: divergent-barrier
  }
}

kernel void subgroups_agree_but_not_the_group(global int *out) {
  if (sub_group_any(out[get_global_id(0)]))
    SYNC; // expect: divergent-barrier
  if (get_sub_group_id() == 0)
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void group_functions(global int *out) {
  while (work_group_any(out[get_global_id(0)]--))
    SYNC;
  if (work_group_broadcast(out[get_global_id(0)], 0))
    SYNC;
  if (get_local_id(0) < 8)
    out[0] = work_group_reduce_add(1); // expect: divergent-barrier
}

kernel void ticket_for_the_group(global int *counter) {
  volatile local int ticket;
  if (get_local_id(0) == 0)
    ticket = atomic_cmpxchg(counter, 0, 1);
  SYNC;
  if (ticket == 0)
    SYNC;
  if (atomic_inc(counter) == 0)
    SYNC; // expect: divergent-barrier
}

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void known_size(global int *out) {
  if (get_local_id(0) < 64 && get_global_id(1) == 0)
    SYNC;
  if (get_local_id(0) < 63)
    SYNC; // expect: divergent-barrier
}

kernel void trap_ends_the_launch(global int *out) {
  if (out[get_global_id(0)] < 0)
    __builtin_unreachable();
  SYNC;
}

kernel void never_ends(global int *out) {
  for (;;) {
    if (out[get_global_id(0)])
      SYNC; // expect: divergent-barrier
    SYNC;
  }
}

kernel void two_ways_into_a_loop(global int *out, int n) {
  if (get_local_id(0) == 0)
    goto middle;
  do {
    SYNC; // expect: divergent-barrier
  middle:
    n--;
  } while (n > 0);
  SYNC;
}

static void wait_if(bool condition) {
  if (condition)
    SYNC;
}

static void wait_unless(bool condition) {
  if (!condition)
    SYNC; // expect: divergent-barrier
}

static int halved(int x) { return x / 2; }

kernel void each_call_counts_alone(global int *out, int n) {
  out[halved(get_global_id(0))] = 0;
  wait_if(halved(n) > 0);
  if (get_local_id(0) == 0)
    wait_if(false);
  wait_unless(n > 0);
  wait_unless(get_local_id(0) > 0);
}

#ifndef FROM_CLANG
LANEWISE_ALWAYS_UNIFORM
#endif
int promising(local int *p) {
  SYNC; // expect: divergent-barrier
  return *p;
}

kernel void a_promise_hides_no_barrier(local int *p) {
  if (get_local_id(0) == 0)
    p[1] = promising(p);
}
