// The vector types, and dim3.
#pragma once

// Two and four components are aligned to their size, up to 16 bytes.
#define LW_VECTORS(name, T)                                                                        \
  struct name##1 { T x; };                                                                         \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                             \
  struct name##3 { T x, y, z; };                                                                   \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                  \
  LW_BOTH name##1 make_##name##1(T x) { return {x}; }                                              \
  LW_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                                      \
  LW_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                              \
  LW_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

LW_VECTORS(char, signed char)
LW_VECTORS(uchar, unsigned char)
LW_VECTORS(short, short)
LW_VECTORS(ushort, unsigned short)
LW_VECTORS(int, int)
LW_VECTORS(uint, unsigned)
LW_VECTORS(long, long)
LW_VECTORS(ulong, unsigned long)
LW_VECTORS(longlong, long long)
LW_VECTORS(ulonglong, unsigned long long)
LW_VECTORS(float, float)
LW_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
