// The 8-bit floats E4M3 and E5M2, alone and in twos and fours. They have conversions but no
// arithmetic. A host compiler may include this too.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__

/// In both formats, what follows the largest number means overflow: E5M2's infinity, E4M3's NaN.
__LW_BOTH __nv_fp8_storage_t __lw_encode_fp8(float x, __nv_saturation_t saturation,
                                             __nv_fp8_interpretation_t format) {
  const unsigned size = format == __NV_E4M3 ? __lw_format<4, 3>::narrow(x, cudaRoundNearest)
                                            : __lw_format<5, 2>::narrow(x, cudaRoundNearest);
  const unsigned largest = (format == __NV_E4M3 ? 0x7e : 0x7b) + (saturation == __NV_NOSAT);
  return x != x ? 0x7f : __lw_format<4, 3>::signOf(x) | (size < largest ? size : largest);
}
__LW_BOTH float __lw_decode_fp8(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t format) {
  return format == __NV_E5M2     ? __lw_format<5, 2>::decode(bits)
         : (bits & 0x7f) == 0x7f ? __lw_bits_as<float>(0x7fffffff)
                                 : __lw_format<4, 3>::widen(bits);
}

// `widen` makes a float of a number, or of a component of a pair.
#define __LW_TO_FP8(name, One, Two, widen)                                                         \
  __LW_WEAK_BOTH __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(One x, __nv_saturation_t saturation,  \
                                                             __nv_fp8_interpretation_t format) {   \
    return __lw_encode_fp8(widen(x), saturation, format);                                          \
  }                                                                                                \
  __LW_WEAK_BOTH __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(                                 \
      Two pair, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {                  \
    return __nv_cvt_##name##_to_fp8(One{pair.x}, saturation, format) |                             \
           __nv_cvt_##name##_to_fp8(One{pair.y}, saturation, format) << 8;                         \
  }
__LW_TO_FP8(float, float, float2, __lw_odd_float)
__LW_TO_FP8(double, double, double2, __lw_odd_float)
__LW_TO_FP8(halfraw, __half_raw, __half2_raw, __half2float)
__LW_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __bfloat162float)

__LW_WEAK_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits,
                                                  __nv_fp8_interpretation_t format) {
  return __float2half(__lw_decode_fp8(bits, format));
}
__LW_WEAK_BOTH __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                                      __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(bits, format).x, __nv_cvt_fp8_to_halfraw(bits >> 8, format).x};
}

// The types saturate, and all their conversions are explicit.
#define __LW_FP8_FROM(Type, parameters, ...)                                                       \
  __host__ __device__ explicit Type parameters : __x(__VA_ARGS__) {}
#define __LW_FP8_TO(T, ...)                                                                        \
  __host__ __device__ explicit operator T() const { return __VA_ARGS__; }
#define __LW_FP8_TO_INTEGER(T) __LW_FP8_TO(T, __lw_to_integer<T>(float(*this), cudaRoundZero))
#define __LW_FP8_FROM_NUMBER(Type, format, T)                                                      \
  __LW_FP8_FROM(Type, (T x), __lw_encode_fp8(__lw_odd_float(x), __NV_SATFINITE, format))
#define __LW_FP8_INTEGERS(Type, format, T)                                                         \
  __LW_FP8_FROM_NUMBER(Type, format, T)                                                            \
  __LW_FP8_FROM_NUMBER(Type, format, unsigned T)                                                   \
  __LW_FP8_TO_INTEGER(T)                                                                           \
  __LW_FP8_TO_INTEGER(unsigned T)

#define __LW_FP8(One, Two, Four, format)                                                           \
  struct One {                                                                                     \
    __nv_fp8_storage_t __x;                                                                        \
                                                                                                   \
    One() = default;                                                                               \
    __LW_FP8_FROM_NUMBER(One, format, float)                                                       \
    __LW_FP8_FROM_NUMBER(One, format, double)                                                      \
    __LW_FP8_FROM(One, (__half x), One(__lw_float(x)).__x)                                         \
    __LW_FP8_FROM(One, (__nv_bfloat16 x), One(__lw_float(x)).__x)                                  \
    __LW_FP8_TO(float, __lw_decode_fp8(__x, format))                                               \
    __LW_FP8_TO(double, float(*this))                                                              \
    __LW_FP8_TO(__half, __float2half(float(*this)))                                                \
    __LW_FP8_TO(__nv_bfloat16, __float2bfloat16(float(*this)))                                     \
    __LW_FP8_TO(bool, (__x & 0x7f) != 0)                                                           \
    __LW_FP8_TO_INTEGER(char)                                                                      \
    __LW_FP8_TO_INTEGER(signed char)                                                               \
    __LW_FP8_TO_INTEGER(unsigned char)                                                             \
    __LW_FP8_INTEGERS(One, format, short)                                                          \
    __LW_FP8_INTEGERS(One, format, int)                                                            \
    __LW_FP8_INTEGERS(One, format, long)                                                           \
    __LW_FP8_INTEGERS(One, format, long long)                                                      \
  };                                                                                               \
  struct Two {                                                                                     \
    __nv_fp8x2_storage_t __x;                                                                      \
                                                                                                   \
    Two() = default;                                                                               \
    __LW_FP8_FROM(Two, (float2 a), One(a.x).__x | One(a.y).__x << 8)                               \
    __LW_FP8_FROM(Two, (double2 a), One(a.x).__x | One(a.y).__x << 8)                              \
    __LW_FP8_FROM(Two, (__half2 a), One(a.x).__x | One(a.y).__x << 8)                              \
    __LW_FP8_FROM(Two, (__nv_bfloat162 a), One(a.x).__x | One(a.y).__x << 8)                       \
    __LW_FP8_TO(__half2, __nv_cvt_fp8x2_to_halfraw2(__x, format))                                  \
    __LW_FP8_TO(float2, {__lw_decode_fp8(__x, format), __lw_decode_fp8(__x >> 8, format)})         \
  };                                                                                               \
  struct Four {                                                                                    \
    __nv_fp8x4_storage_t __x;                                                                      \
                                                                                                   \
    Four() = default;                                                                              \
    __LW_FP8_FROM(Four, (__half2 a, __half2 b), Two(a).__x | unsigned(Two(b).__x) << 16)           \
    __LW_FP8_FROM(Four, (__nv_bfloat162 a, __nv_bfloat162 b),                                      \
                  Two(a).__x | unsigned(Two(b).__x) << 16)                                         \
    __LW_FP8_FROM_FOUR(Four, Two, float4, float2)                                                  \
    __LW_FP8_FROM_FOUR(Four, Two, double4, double2)                                                \
    __LW_FP8_FROM_FOUR(Four, Two, double4_16a, double2)                                            \
    __LW_FP8_FROM_FOUR(Four, Two, double4_32a, double2)                                            \
    __LW_FP8_TO(float4, {__lw_decode_fp8(__x, format), __lw_decode_fp8(__x >> 8, format),          \
                         __lw_decode_fp8(__x >> 16, format), __lw_decode_fp8(__x >> 24, format)})  \
  };
#define __LW_FP8_FROM_FOUR(Four, Two, Vector, Pair)                                                \
  __LW_FP8_FROM(Four, (const Vector &a),                                                           \
                Two(Pair{a.x, a.y}).__x | unsigned(Two(Pair{a.z, a.w}).__x) << 16)
__LW_FP8(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__LW_FP8(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)

#endif
#endif
