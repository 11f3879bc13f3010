// Halves, and pairs of them. A host compiler may include this too.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#include "lanewise/Vectors.h"

typedef struct __align__(2) {
  unsigned short x;
} __half_raw;
typedef struct __align__(4) {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__

#include "lanewise/SmallFloats.h"

// Programs count on getting these with it.
#include <cstring>
#include <utility>

struct __nv_bfloat16;

/// What lanewise/Float16.h needs to know of the format. The device has instructions for it.
struct __lw_half {
  typedef __lw_format<5, 10> format;
  typedef __nv_bfloat16 other;

  static __host__ __device__ unsigned short encode(float x, cudaRoundMode mode) {
#ifdef __CUDA_ARCH__
    if (mode == cudaRoundNearest)
      return x != x ? 0x7fff : __lw_bits_as<unsigned short>(_Float16(x));
#endif
    return format::encode(x, mode);
  }
  static __host__ __device__ float decode(unsigned short bits) {
#ifdef __CUDA_ARCH__
    return __lw_bits_as<_Float16>(bits);
#else
    return format::decode(bits);
#endif
  }
  /// The product of two halves is exact as a float.
  static __host__ __device__ float oddFma(float x, float y, float z) {
    __LW_EXACT
    const float product = x * y, sum = product + z;
    return __lw_round_to_odd(sum, __lw_sum_error(product, z, sum));
  }
};

#define __LW_NAME(before, after) before##half##after
#define __LW_SPLAT __half2half2
#define __LW_ONE __half
#define __LW_TWO __half2
#define __LW_ONE_RAW __half_raw
#define __LW_TWO_RAW __half2_raw
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __LW_HAS_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __LW_HAS_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __LW_HAS_PAIR_OPERATORS
#endif
#include "lanewise/Float16.h"

typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#ifdef __CUDA__
__LW_ATOMIC_UPDATE(atomicAdd, __half,
                   __lw_bits_as<__half>(__atomic_fetch_add((_Float16 *)address,
                                                           __lw_bits_as<_Float16>(value),
                                                           __ATOMIC_RELAXED)))
// As on a GPU, each of the two is atomic by itself.
__LW_ATOMIC_UPDATE(atomicAdd, __half2,
                   {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)})
#endif

#endif
#endif
