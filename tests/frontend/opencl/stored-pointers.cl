// A generic pointer that comes from memory or from an integer tells its address space at run time,
// even if it points to the end of its array.
// DEFINE: %{launch} = %s -cl-std=CL3.0 --global 20 --local 10 --arg out=zeros:2 --arg given=local:128 \
// DEFINE:   --arg slots=zeros:80 --print out
// RUN: %{agree} %{launch} | FileCheck %s
// RUN: %{agree} %{launch} -DWAIT | FileCheck %s
// CHECK: {{^}}0 20{{$}}
// RUN: lanewise compile %s -cl-std=CL3.0 --target opencl -S -o - | grep OpGenericCastToPtrExplicit
// RUN: lanewise compile %s -cl-std=CL3.0 --target amdgcn -S -o - | grep src_shared_base
#include "Inputs/expect.h"

int spaces(int *pointer) {
  return !!to_global(pointer) + 2 * !!to_local(pointer) + 4 * !!to_private(pointer);
}

kernel void k(global int *out, local int *given, volatile global ulong *slots) {
  local int shared[16];
  int id = get_local_id(0), own[16];
  slots += 4 * get_global_id(0);
  slots[0] = (ulong)(int *)out;
  slots[1] = (ulong)(int *)shared;
  slots[2] = (ulong)(int *)given;
  slots[3] = (ulong)(int *)own;
#ifdef WAIT
  barrier(CLK_GLOBAL_MEM_FENCE);
#endif
  const int lengths[] = {2, 16, 32, 16}, expected[] = {1, 2, 2, 4};
  for (int step = 0; step < 4; ++step) {
    int which = (id + step) % 4, *pointer = (int *)slots[which];
    EXPECT(spaces(pointer) == expected[which]);
    EXPECT(spaces(pointer + lengths[which]) == expected[which]);
    EXPECT((get_fence(pointer) == CLK_LOCAL_MEM_FENCE) == (expected[which] == 2));
  }
  *to_private((int *)slots[3]) = id;
  EXPECT(own[0] == id);
  FINISH();
}
