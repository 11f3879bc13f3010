// The sine and the cosine of one value share their argument reduction, and keep their bits.
// RUN: lanewise compile %s --kernel both --target cpu -o %t.o --print-after cpu-optimize-scalar 2>&1 \
// RUN:   | grep 'call .*@lw.sincos' | count 1
// RUN: lanewise run %s --kernel compare --global 65536 --arg zero=0 --arg out=zeros:1 --print out \
// RUN:   | FileCheck %s
// CHECK: {{^}}0{{$}}

kernel void both(global float *x) {
  size_t i = get_global_id(0);
  x[i] = sin(x[i]) * cos(x[i]);
}

// LLVM cannot tell that the three operands are equal, so only the calls on `x` are merged.
#define DIFFERS(Real, Bits, bits)                                                                  \
  ({                                                                                               \
    Real x = as_##Real(bits), y = as_##Real((bits) + zero), z = as_##Real((bits) - zero);          \
    isfinite(x) && (as_##Bits(sin(x)) != as_##Bits(sin(y)) || as_##Bits(cos(x)) != as_##Bits(cos(z))); \
  })

kernel void compare(uint zero, global int *out) {
  ulong bits = get_global_id(0) * 0x9e3779b97f4a7c15;
  if (DIFFERS(float, uint, (uint)(bits >> 32)) || DIFFERS(double, ulong, bits))
    atomic_inc(out);
}
