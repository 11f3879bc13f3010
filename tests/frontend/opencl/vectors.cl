// Relational functions, shuffles, and builtins that mix scalars, vectors and pointers.
// RUN: %{agree} %s --global 4 --arg out=zeros:2 --print out | FileCheck %s
// CHECK: {{^}}0 4{{$}}
#include "Inputs/expect.h"

kernel void k(global int *out) {
  int i = get_global_id(0);
  float4 x = (float4)(i + 1, -0.0f, NAN, -INFINITY);
  EXPECT(isgreater(x.x, 0) == 1 && isnan(x.z) == 1 && signbit(x.y) == 1);
  EXPECT_ALL(isfinite(x) == (int4)(-1, -1, 0, 0));
  EXPECT_ALL(isnormal(convert_double4(x)) == (long4)(-1, 0, 0, 0));
  EXPECT_ALL(isnotequal(convert_half4(x), (half4)0) == (short4)(-1, 0, -1, -1));
  EXPECT_ALL(islessgreater(x, (float4)0) == (int4)(-1, 0, 0, -1));
  EXPECT(any((char3)(1, i, -1)) && !any((char3)(1, i, 127)) && !all((long2)(-1, i)));

  // A scalar condition is a truth value, and a vector's is its top bit.
  EXPECT(select(3, 4, i) == (i ? 4 : 3));
  EXPECT_ALL(select((int2)3, (int2)4, (uint2)(i, 1u << 31)) == (int2)(3, 4));
  EXPECT(bitselect(x.x, -2.0f, -0.0f) == -x.x);
  EXPECT_ALL(shuffle((int4)(5, 6, 7, 8), (uint2)(i, i + 5)) == (int2)(5 + i, 5 + (i + 1) % 4));
  EXPECT_ALL(shuffle2((char2)(5, 6), (char2)(7, 8), (uchar8)(i + 252)) == (char)(5 + i));

  EXPECT_ALL(clamp((int3)(-9, i, 9), 0, 3) == (int3)(0, i, 3));
  EXPECT_ALL(max((uchar2)(200, i), (uchar)100) == (uchar2)(200, 100));
  EXPECT_ALL(step(0.5f, x.xy) == (float2)(1, 0));
  EXPECT_ALL(ldexp(x.xx, 2) == 4 * x.x);
  EXPECT_ALL(upsample((char2)(-1, i), (uchar2)(255, 1)) == (short2)(-1, 256 * i + 1));
  EXPECT(abs(INT_MIN + i) == (1u << 31) - i && abs_diff((char)-128, (char)(127 - i)) == 255 - i);
  EXPECT(isnan(nan((uint)i)) && isnan(nan((ulong)i)));
  int3 exponents;
  EXPECT_ALL(frexp((float3)(3, 0, 1 << i), &exponents) == (float3)(0.75f, 0, 0.5f));
  EXPECT_ALL(exponents == (int3)(2, 0, i + 1));
  double2 whole;
  EXPECT_ALL(fract((double2)(i + 0.25, -0.25), &whole) == (double2)(0.25, 0.75));
  EXPECT_ALL(whole == (double2)(i, -1));
  FINISH();
}
