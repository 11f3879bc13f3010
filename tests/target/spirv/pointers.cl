// A pointer may be chosen at run time, kept in memory, or made an integer.
// DEFINE: %{run} = %{lavapipe} %s -cl-std=CL2.0 --global 6 --local 6 --arg out=iota:12 --print out
// RUN: %{run} --kernel generic_pointer | FileCheck %s --check-prefix=GENERIC
// RUN: %{run} --kernel swapped --arg second=local:24 --arg third=local:1000 \
// RUN:   | FileCheck %s --check-prefix=SWAPPED
// RUN: %{run} --kernel linked | FileCheck %s --check-prefix=LINKED
// RUN: %{run} --kernel table_or_buffer --arg given=iota:4 | FileCheck %s --check-prefix=CONSTANT
// RUN: %{run} --kernel table_of_tables | FileCheck %s --check-prefix=TABLES
// RUN: %{run} --kernel as_integer | FileCheck %s --check-prefix=INTEGER
// RUN: lanewise compile %s -cl-std=CL2.0 --target opencl -o %t
// RUN: spirv-val --target-env opencl2.0 %t

// GENERIC: 101 211 9 104 214 12 6 7 9 9 10 12
kernel void generic_pointer(global int *out) {
  local int shared[6];
  int id = get_local_id(0), own = 100 + id;
  shared[id] = 209 + id;
  int *p = id % 3 == 0 ? &own : id % 3 == 1 ? (int *)&shared[id] : (int *)&out[6 + id];
  *p += 1;
  out[id] = id % 3 == 0 ? own : *p;
}

// SWAPPED: 5 5 5 5 5 5 6 7 8 9 10 11
kernel void swapped(global int *out, local int *second, local int *third) {
  local int first[6];
  int id = get_local_id(0);
  local int *a = first, *b = second, *c = third;
  a[id] = b[id] = c[id] = id;
  for (int round = 0; round < out[6]; ++round) {
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *oldest = a;
    a = b, b = c, c = oldest;
    a[id] = round == 5 ? c[5 - id] + id : id;
  }
  out[id] = a[id] + (a == b);
}

typedef struct Node {
  private struct Node *next;
  int value;
} Node;

// LINKED: 1 21 321 4321 1 21
kernel void linked(global int *out) {
  Node nodes[4];
  for (int index = 0; index < 4; ++index)
    nodes[index] = (Node){index ? &nodes[index - 1] : 0, index + 1};
  int digits = 0;
  for (private Node *node = &nodes[get_global_id(0) % 4]; node; node = node->next)
    digits = digits * 10 + node->value;
  out[get_global_id(0)] = digits;
}

constant int primes[] = {2, 3, 5, 7}, squares[] = {1, 4, 9, 16};

// CONSTANT: 2 1 5 3 2 1
kernel void table_or_buffer(global int *out, constant int *given) {
  int id = get_global_id(0);
  out[id] = (id % 2 ? given : primes)[id % 4];
}

constant int *constant rows[] = {primes, squares + 1};

// TABLES: 2 4 3 9 5 16
kernel void table_of_tables(global int *out) {
  int id = get_global_id(0);
  out[id] = rows[id % 2][id / 2];
}

// INTEGER: 10 10 30 30 10 10
kernel void as_integer(global int *out) {
  int values[4] __attribute__((aligned(16))) = {10, 20, 30, 40};
  int id = get_global_id(0);
  out[id] = *(private int *)((size_t)&values[id % 4] & ~(size_t)7);
}
