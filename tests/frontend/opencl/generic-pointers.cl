// A generic pointer is followed through calls, branches, loops and structs to its address space.
// RUN: %{agree} %s -cl-std=CL3.0 --global 6 --local 6 --arg out=zeros:2 --print out | FileCheck %s
// CHECK: {{^}}0 6{{$}}
#include "Inputs/expect.h"

typedef struct {
  int *start;
} Span;

int spaces(Span span) {
  return !!to_global(span.start) + 2 * !!to_local(span.start) + 4 * !!to_private(span.start);
}

kernel void k(global int *out) {
  local int shared[8];
  int i = get_local_id(0), own[8];
  int *pointer = out;
  for (int step = 0; step < i % 3; ++step)
    pointer = step == 0 ? (int *)shared : (int *)own + i;
  EXPECT(spaces((Span){pointer + 1}) == 1 << i % 3);
  EXPECT(spaces((Span){0}) == 0);
  EXPECT(to_global(pointer) == (i % 3 == 0 ? out : 0));
  EXPECT((get_fence(pointer) == CLK_LOCAL_MEM_FENCE) == (i % 3 == 1));
  FINISH();
}
