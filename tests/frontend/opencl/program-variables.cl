// Variables in global memory at program scope, on every target. The launch's odd size makes the CPU
// run two variants, which must share them, and every repetition starts from the source's values.
// DEFINE: %{launch} = %s -cl-std=CL3.0 --global 37 --arg out=zeros:2 --print out --repeat 2
// RUN: %{agree} %{launch} | FileCheck %s
// RUN: %{agree} %{launch} -DPOINTERS | FileCheck %s
// RUN: lanewise run %{launch} --on vulkan | paste -sd ' ' | FileCheck %s
// CHECK: {{^}}41 7{{$}}
// RUN: lanewise compile %s -cl-std=CL3.0 -DPOINTERS --target opencl --spirv 1.4 -S -o - | grep 'OpVariable.*CrossWorkgroup'
// RUN: lanewise compile %s -cl-std=CL3.0 -DPOINTERS --target amdgcn -S -o - | grep '^tickets:'
// RUN: lanewise compile %s -cl-std=CL3.0 -DPOINTERS --target cpu --emit-llvm -o - \
// RUN:   | grep '@lanewise.variable.tickets = internal'
global int tickets = 5;
constant int table[] = {3, 7};
#ifdef POINTERS
global int *global counter = &tickets;
constant int *global entry = &table[1];
#else
#define counter &tickets
#define entry &table[1]
#endif

kernel void k(global int *out) {
  static int unused[4];
  atomic_max(out, atomic_inc(counter) + unused[get_global_id(0) % 4]);
  out[1] = entry == table + 1 ? *entry : 0;
}
