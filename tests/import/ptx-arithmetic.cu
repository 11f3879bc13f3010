// PTX's instructions on registers give what its manual defines, at the edges too.
// RUN: for on in interp cpu; do lanewise run %s --on $on --global 2 --local 2 --arg out=zeros:3 \
// RUN:   --print out | paste -sd ' ' | grep -x '2 0 0' || exit 1; done
#include "Inputs/Ptx.h"

__device__ void syntax(unsigned *out) {
  GIVES32(55, "{ .reg .pred p; mov.u32 %0, 0; // a comment\n"
              "AGAIN%=: add.u32 %0, %0, %1; sub.u32 %1, %1, 1; setp.ne.u32 p, %1, 0;"
              "@p bra.uni AGAIN%=; }", 10)
  GIVES32(12, "{ .reg .b32 t; mov.b32 t, 5; { .reg .b32 t; mov.b32 t, 7; mov.b32 %0, t; }"
              "add.s32 %0, %0, t; }")
  GIVES32(0x56781234, "{ .reg .b16 low, high; mov.b32 {low, high}, %1; mov.b32 %0, {high, low}; }",
          0x12345678)
  GIVES32(0xbfc00000, "add.f32 %0, 0f3F800000, -2.5;")
  GIVES64(0x4008000000000000, "add.f64 %0, 0d3FF0000000000000, 2.0;")
  GIVES32(2, "mov.u32 %0, %%ntid.x;")
  // A register may have a single percent sign.
  unsigned both;
  asm("mov.u32 %0, %laneid;" : "=r"(both));
  CHECK(both == threadIdx.x);
  asm("{ .reg .pred %p<2>; setp.eq.s32 %p0|%p1, %1, 0; @!%p1 mov.b32 %0, 5; @!%p0 trap; }"
      : "=r"(both) : "r"(out[2]));
  asm("add.u32 %0, %0, %1;" : "+r"(both) : "n"(-2));
  asm volatile("" : "+r"(both)::"memory");
  CHECK(both == 3);
}

#define CARRYING(name, code)                                                                       \
  __device__ unsigned name(unsigned a, unsigned b) {                                               \
    asm volatile(code " %0, %0, %1;" : "+r"(a) : "r"(b));                                          \
    return a;                                                                                      \
  }
CARRYING(addFirst, "add.cc.u32")
CARRYING(addNext, "addc.cc.u32")

__device__ void integers(unsigned *out) {
  GIVES32(0x7fffffff, "add.sat.s32 %0, %1, %2;", 0x7ffffff0, 100)
  GIVES32(-1, "mul.hi.s32 %0, %1, %2;", -3, 5)
  GIVES32(11, "mad.hi.u32 %0, %1, %2, %3;", -3, 5, 7)
  GIVES64(-14, "{ .reg .s32 a; cvt.s32.s64 a, %1; mad.wide.s32 %0, a, 5, %2; }", -3, 1)
  GIVES32(-2, "mul24.hi.s32 %0, %1, %2;", 0x12ffff00, 0x200)
  GIVES32(-3, "div.s32 %0, %1, %2;", -7, 2)
  GIVES32(0, "rem.s32 %0, %1, %2;", 0x80000000, -1)
  GIVES32(0, "max.s32.relu %0, %1, %2;", -1, -2)
  GIVES32(13, "sad.s32 %0, %1, %2, %3;", -1, 2, 10)
  GIVES32(100 - 255 + 2 * 3, "dp4a.s32.u32 %0, %1, %2, %3;", 0xff000002, 0xff000003, 100)
  GIVES32(-2 * 4 + 5 * 3, "dp2a.hi.s32.s32 %0, %1, %2, %3;", 0xfffe0005, 0x04030201, 0)
  GIVES32(-1, "sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, 0, 0; subc.u32 %0, 0, 0;", 1, 2)
  GIVES32(-1, "mad.lo.cc.u32 %0, %1, %1, %1; madc.hi.u32 %0, %1, %1, 0;", -1)
  // The carry passes from one function to another.
  const unsigned low = addFirst(~0U, threadIdx.x), middle = addNext(~0U, 0), high = addNext(0, 0);
  CHECK(low == threadIdx.x - 1 && middle == threadIdx.x - 1 && high == threadIdx.x);
}

__device__ void bits(unsigned *out) {
  GIVES32(0xb8, "lop3.b32 %0, %1, %2, %3, 0xb8;", 0xf0, 0xcc, 0xaa)
  GIVES32(0, "shl.b32 %0, %1, %2;", 1, 32)
  GIVES32(-1, "shr.s32 %0, %1, %2;", -8, 100)
  GIVES32(0x11, "shf.l.clamp.b32 %0, %1, %2, %3;", 0x11, 0x22, 40)
  GIVES32(0x22000011, "shf.r.wrap.b32 %0, %1, %2, %3;", 0x1100, 0x22, 40)
  GIVES32(3, "bfind.s32 %0, %1;", -9)
  GIVES32(-1, "bfind.u32 %0, %1;", 0)
  GIVES32(30, "bfind.shiftamt.u32 %0, %1;", 2)
  GIVES32(0xc0000000, "brev.b32 %0, %1;", 3)
  GIVES32(0x56, "bfe.u32 %0, %1, %2, %3;", 0x12345678, 0x108, 8)
  GIVES32(-8, "bfe.s32 %0, %1, %2, %3;", 0x80000000, 28, 200)
  GIVES32(-1, "bfe.s32 %0, %1, %2, %3;", 0x80000000, 40, 3)
  GIVES32(0, "bfe.s32 %0, %1, %2, %3;", -1, 4, 0)
  GIVES32(0xb2345678, "bfi.b32 %0, %1, %2, %3, 8;", 0xab, 0x12345678, 28)
  GIVES32(0xfffffff0, "bmsk.clamp.b32 %0, %1, %2;", 4, 99)
  GIVES32(-2, "szext.wrap.s32 %0, %1, %2;", 0x1e, 36)
  GIVES32(0xff008811, "prmt.b32 %0, %1, %2, %3;", 0x44332211, 0x88776655, 0xf870)
  GIVES32(0x77881122, "prmt.b32.b4e %0, %1, %2, %3;", 0x44332211, 0x88776655, 1)
}

__device__ void video(unsigned *out) {
  GIVES32(0x1005, "vshr.u32.u32.u32.clamp.add %0, %1, %2, %3;", 0x10000, 4, 5)
  GIVES32(5, "vshl.u32.u32.u32.clamp.add %0, %1, %2, %3;", 1, 40, 5)
  GIVES32(0, "vsub.u32.u32.u32.sat %0, %1, %2;", 1, 2)
  GIVES32(0x11227f44, "vadd.s32.u32.s32.sat %0.b1, %1.h1, %2.b0, %3;", 0x1000000, 0xff, 0x11223344)
  GIVES32(100 + 254 + 3, "vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;", 0xff000001, 0x01000004, 100)
  GIVES32(0x7fff8000, "vadd2.s32.s32.s32.sat %0, %1, %2, %3;", 0x70009000, 0x70009000, 0)
  GIVES32(0xaafe, "vavrg4.s32.s32.s32 %0.b0, %1.b0003, %2, %3;", 0xff000000, 0xfe, 0xaabb)
  GIVES32(0x00010000, "vset2.s32.u32.lt %0, %1, %2, %3;", 0xffff0005, 0x00000005, 0)
}

__device__ void floats(unsigned *out) {
  constexpr unsigned one = 0x3f800000, three = 0x40400000, minus = 0x80000000, nan = 0x7fc00000;
  GIVES32(one + 1, "add.rp.f32 %0, %1, %2;", one, 1)
  GIVES32(one - 1, "sub.rz.f32 %0, %1, %2;", one, 1)
  GIVES32(one, "sub.rz.ftz.f32 %0, %1, %2;", one, 1)
  GIVES32(minus, "sub.rm.f32 %0, %1, %1;", one)
  GIVES32(0x7f7fffff, "mul.rz.f32 %0, %1, %1;", 0x7f000000)
  GIVES32(three - 1, "fma.rm.f32 %0, %1, %2, %3;", 1, minus + 1, three)
  GIVES32(0x3eaaaaaa, "div.rz.f32 %0, %1, %2;", one, three)
  GIVES32(0x3eaaaaab, "rcp.approx.ftz.f32 %0, %1;", three)
  GIVES32(0x3fb504f4, "sqrt.rp.f32 %0, %1;", 0x40000000)
  GIVES32(three, "ex2.approx.f32 %0, %1; lg2.approx.f32 %0, %0;", three)
  GIVES32(one, "add.sat.f32 %0, %1, %1;", three)
  GIVES32(0, "mul.sat.f32 %0, %1, %1;", nan)
  GIVES32(minus, "min.f32 %0, %1, %2;", 0, minus)
  GIVES32(one, "max.f32 %0, %1, %2;", nan, one)
  GIVES32(0x7fffffff, "max.NaN.f32 %0, %1, %2;", nan, one)
  GIVES32(minus + three, "copysign.f32 %0, %1, %2;", minus + one, three)
  GIVES32(0x42004000, "add.f16x2 %0, %1, %2;", 0x40003c00, 0x3c003c00)
  GIVES32(0x40a00000, "fma.rn.relu.bf16x2 %0, %1, %2, %3;", 0x4000c000, 0x40004000, 0x3f803f80)
  // The product is halfway between two halves, and only the tiny addend decides.
  GIVES32(0x4e01, "fma.rn.f16x2 %0, %1, %2, %3;", 0x3c01, 0x4e00, 0x8001)
}

__device__ void conversions(unsigned *out) {
  GIVES32(-128, "cvt.sat.s8.s32 %0, %1;", -1000)
  GIVES32(-1, "cvt.s32.s8 %0, %1;", 0x1ff)
  GIVES32(2, "cvt.rni.s32.f32 %0, 2.5;")
  GIVES32(-3, "cvt.rmi.s32.f32 %0, %1;", 0xc0200000)
  GIVES32(255, "cvt.rzi.u8.f32 %0, %1;", 0x44000000)
  GIVES32(0, "cvt.rzi.s32.f32 %0, %1;", 0x7fc00000)
  GIVES64(1ULL << 63, "cvt.rzi.s64.f64 %0, %1;", 0x7ff8000000000000)
  GIVES32(0x4f7fffff, "cvt.rz.f32.u32 %0, %1;", -1)
  GIVES32(0x40400000, "cvt.rpi.f32.f32 %0, %1;", 0x40000001)
  GIVES32(0x3c007bff, "cvt.rn.satfinite.f16x2.f32 %0, %1, %2;", 0x3f800000, 0x7f000000)
  GIVES32(0x3f803f82, "cvt.rn.bf16x2.f32 %0, %1, %2;", 0x3f808000, 0x3f818000)
  GIVES64(0x3f81, "cvt.rn.bf16.f64 %0, %1;", 0x3ff0100000000001)
  GIVES32(0x3f802000, "cvt.rna.tf32.f32 %0, %1;", 0x3f801000)
  GIVES32(0xc0000000, "cvt.f32.f16 %0, %1;", 0xc000)
}

__device__ void comparisons(unsigned *out) {
  GIVES32(-1, "set.lt.u32.s32 %0, %1, %2;", -1, 0)
  GIVES32(0, "set.lo.u32.u32 %0, %1, %2;", -1, 0)
  GIVES32(0x3f800000, "set.geu.f32.f32 %0, %1, %2;", 0x7fc00000, 0)
  GIVES32(0xffff0000, "set.gt.u32.f16x2 %0, %1, %2;", 0x40003c00, 0x3c003c00)
  GIVES32(2, "{ .reg .pred p, q; setp.eq.b32 q, %1, 0; setp.ge.and.s32 p, %1, 0, !q;"
             "selp.b32 %0, 1, 2, p; }", 0)
  GIVES32(1, "slct.b32.f32 %0, 1, 2, %1;", 0x80000000)
  GIVES32(1, "{ .reg .pred p; testp.subnormal.f32 p, %1; selp.b32 %0, 1, 2, p; }", 5)
}

__global__ void all(unsigned *out) {
  syntax(out);
  integers(out);
  bits(out);
  video(out);
  floats(out);
  conversions(out);
  comparisons(out);
  atomicAdd(out, 1);
}
