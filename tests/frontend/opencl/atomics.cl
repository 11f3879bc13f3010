// The atomic functions of 1.2 and of C11, at both widths, with and without a sign.
// RUN: %{agree} %s -cl-std=CL3.0 --global 8 --local 8 --arg out=zeros:2 --arg wide=zeros:4 \
// RUN:   --print out | FileCheck %s
// CHECK: {{^}}0 8{{$}}
#include "Inputs/expect.h"

kernel void k(global int *out, global ulong *wide) {
  local int old[5];
  local atomic_int counter;
  local atomic_uint largest;
  local atomic_float real[8];
  local atomic_flag flag;
  int i = get_local_id(0);
  if (i == 0) {
    old[0] = old[1] = old[2] = old[3] = old[4] = 0;
    atomic_init(&counter, 0);
    atomic_store(&largest, 0);
    atomic_flag_clear(&flag);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  atomic_dec(old);
  atomic_min(old + 1, 3 - i);
  atomic_xor(old + 2, 3 << i);
  atomic_add(old + 3, atomic_cmpxchg(old + 4, 0, 1) + 16 * atomic_flag_test_and_set(&flag));
  atom_add(wide, (ulong)i << 32);
  atom_max(wide + 1, (ulong)(3L - i));
  atom_max((global long *)wide + 2, 3L - i);
  atomic_fetch_sub_explicit((global atomic_ulong *)wide + 3, 1UL, memory_order_acq_rel,
                            memory_scope_device);
  atomic_fetch_max(&largest, 3 - i);
  int seen = atomic_load_explicit(&counter, memory_order_relaxed);
  while (!atomic_compare_exchange_weak(&counter, &seen, seen + i)) {
  }
  atomic_store_explicit(real + i, i, memory_order_release);
  float guess = -1;
  EXPECT(!atomic_compare_exchange_strong(real + i, &guess, 9) && guess == i);
  EXPECT(atomic_exchange(real + i, 9) == i);
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_work_group);
  work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);

  EXPECT(old[0] == -8 && old[1] == -4 && old[2] == 0x101 && old[3] == 7 * 17);
  EXPECT(wide[0] == 28L << 32 && wide[1] == ULONG_MAX && wide[2] == 3 && wide[3] == -8L);
  EXPECT(atomic_load(&counter) == 28 && atomic_load(&largest) == UINT_MAX);
  FINISH();
}
