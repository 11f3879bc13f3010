// RUN: lanewise compile %s --target amdgcn -S -o - | FileCheck %s
// RUN: %{refused} lanewise compile %s --target amdgcn -DOPCODE='"v_nonsense"' -o %t \
// RUN:   | FileCheck %s --check-prefix WRONG
// RUN: lanewise run %s --global 1 --arg p=zeros:1 --print p | grep -x 7

#ifndef OPCODE
#define OPCODE "v_mov_b32"
#endif

// CHECK: v_mov_b32 v{{[0-9]+}}, 0x1234
// CHECK: v_alignbyte_b32
// WRONG: assembly.cl: error: invalid instruction{{.*}}: v_nonsense
kernel void k(global int *p) {
#ifdef __AMDGCN__
  int value;
  __asm volatile(OPCODE " %0, 0x1234" : "=v"(value) : : "s40");
  *p = __builtin_amdgcn_alignbyte(value, p[0], p[1]);
#else
  *p = 7;
#endif
}
