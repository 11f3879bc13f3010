// The vector types, and dim3. This is C as well as C++.
#pragma once

#include "Qualifiers.h"

#define __LW_VECTOR(name, alignment, members, parameters, ...)                                     \
  typedef struct __align__(alignment) name {                                                       \
    members;                                                                                       \
  } name;                                                                                          \
  __LW_BOTH name make_##name parameters {                                                          \
    const name vector = {__VA_ARGS__};                                                             \
    return vector;                                                                                 \
  }
#define __LW_LIST(...) __VA_ARGS__
#define __LW_VECTOR4(name, T, alignment)                                                           \
  __LW_VECTOR(name, alignment, __LW_LIST(T x, y, z, w), (T x, T y, T z, T w), x, y, z, w)

// Two and four components are aligned to their size, up to 16 bytes.
#define __LW_VECTORS(name, T)                                                                      \
  __LW_VECTOR(name##1, sizeof(T), T x, (T x), x)                                                   \
  __LW_VECTOR(name##2, 2 * sizeof(T), __LW_LIST(T x, y), (T x, T y), x, y)                         \
  __LW_VECTOR(name##3, sizeof(T), __LW_LIST(T x, y, z), (T x, T y, T z), x, y, z)                  \
  __LW_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)
#define __LW_WIDE_VECTORS(name, T)                                                                 \
  __LW_VECTORS(name, T)                                                                            \
  __LW_VECTOR4(name##4_16a, T, 16)                                                                 \
  __LW_VECTOR4(name##4_32a, T, 32)

__LW_VECTORS(char, signed char)
__LW_VECTORS(uchar, unsigned char)
__LW_VECTORS(short, short)
__LW_VECTORS(ushort, unsigned short)
__LW_VECTORS(int, int)
__LW_VECTORS(uint, unsigned)
__LW_VECTORS(float, float)
__LW_WIDE_VECTORS(long, long)
__LW_WIDE_VECTORS(ulong, unsigned long)
__LW_WIDE_VECTORS(longlong, long long)
__LW_WIDE_VECTORS(ulonglong, unsigned long long)
__LW_WIDE_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;

#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1)
      : x(vx), y(vy), z(vz) {}
  __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

// Code tests these to learn whether it must define the types itself.
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
