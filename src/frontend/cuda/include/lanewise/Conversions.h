// The intrinsics that convert between numbers, or reinterpret their bits.
#pragma once

#include "Math.h"

// A cast saturates, and takes a NaN as PTX does.
#define __LW_TO_INTEGER(name, Integer, Real)                                                       \
  __LW_WEAK Integer __##name##_rn(Real x) { return rint(x); }                                      \
  __LW_WEAK Integer __##name##_rz(Real x) { return x; }                                            \
  __LW_WEAK Integer __##name##_ru(Real x) { return ceil(x); }                                      \
  __LW_WEAK Integer __##name##_rd(Real x) { return floor(x); }

// Each is one of OpenCL's conversions, by its mangled name.
#define __LW_TO_REAL(name, To, From, start, code)                                                  \
  __device__ To __##name##_rn(From) __asm("_Z" start "_rte" code);                                 \
  __device__ To __##name##_rz(From) __asm("_Z" start "_rtz" code);                                 \
  __device__ To __##name##_ru(From) __asm("_Z" start "_rtp" code);                                 \
  __device__ To __##name##_rd(From) __asm("_Z" start "_rtn" code);

#define __LW_CONVERSIONS(name, Integer, code)                                                      \
  __LW_TO_INTEGER(float2##name, Integer, float)                                                    \
  __LW_TO_INTEGER(double2##name, Integer, double)                                                  \
  __LW_TO_REAL(name##2float, float, Integer, "17convert_float", code)                              \
  __LW_TO_REAL(name##2double, double, Integer, "18convert_double", code)
__LW_CONVERSIONS(int, int, "i")
__LW_CONVERSIONS(uint, unsigned, "j")
__LW_CONVERSIONS(ll, long long, "l")
__LW_CONVERSIONS(ull, unsigned long long, "m")
__LW_TO_REAL(double2float, float, double, "17convert_float", "d")

#define __LW_REINTERPRET(a, A, b, B)                                                               \
  __LW_DEVICE B __##a##_as_##b(A x) { return __builtin_bit_cast(B, x); }                           \
  __LW_DEVICE A __##b##_as_##a(B x) { return __builtin_bit_cast(A, x); }
__LW_REINTERPRET(float, float, int, int)
__LW_REINTERPRET(float, float, uint, unsigned)
__LW_REINTERPRET(double, double, longlong, long long)

__LW_DEVICE unsigned long long __lw_join(unsigned high, unsigned low) {
  return (unsigned long long)high << 32 | low;
}
__LW_WEAK int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__LW_WEAK int __double2loint(double x) { return __double_as_longlong(x); }
__LW_WEAK double __hiloint2double(int high, int low) {
  return __longlong_as_double(__lw_join(high, low));
}
