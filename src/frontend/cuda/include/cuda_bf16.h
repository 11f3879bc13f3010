// The floats that are the upper half of a `float`, and pairs of them. A host compiler may include
// this too.
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

typedef struct __align__(2) {
  unsigned short x;
} __nv_bfloat16_raw;
typedef struct __align__(4) {
  unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus
#define __CUDA_BF16_TYPES_EXIST__

/// What lanewise/Float16.h needs to know of the format.
struct __lw_bfloat16 {
  typedef __lw_format<8, 7> format;
  typedef __half other;

  static __host__ __device__ unsigned short encode(float x, cudaRoundMode mode) {
    // With a float's range, no result needs clamping.
    return x != x ? 0x7fff : format::signOf(x) | format::narrow(x, mode);
  }
  static __host__ __device__ float decode(unsigned short bits) {
    return __lw_bits_as<float>(unsigned(bits) << 16);
  }
  /// The product is exact as a double. As a float it might overflow or underflow.
  static __host__ __device__ float oddFma(double x, double y, double z) {
    __LW_EXACT
    const double product = x * y, sum = product + z;
    return __lw_round_to_odd(float(sum),
                             (sum - double(float(sum))) + __lw_sum_error(product, z, sum));
  }
};

#define __LW_NAME(before, after) before##bfloat16##after
#define __LW_SPLAT __bfloat162bfloat162
#define __LW_ONE __nv_bfloat16
#define __LW_TWO __nv_bfloat162
#define __LW_ONE_RAW __nv_bfloat16_raw
#define __LW_TWO_RAW __nv_bfloat162_raw
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __LW_HAS_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __LW_HAS_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __LW_HAS_PAIR_OPERATORS
#endif
#include "lanewise/Float16.h"

#ifndef __CUDA_NO_HALF_CONVERSIONS__
__host__ __device__ inline __half::__half(const __nv_bfloat16 &number)
    : __half(__float2half(__bfloat162float(number))) {}
#endif
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
__host__ __device__ inline __nv_bfloat16::__nv_bfloat16(const __half &number)
    : __nv_bfloat16(__float2bfloat16(__half2float(number))) {}
#endif

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#ifdef __CUDA__
/// Kernel IR has no such type, and so no atomic sum of it.
__LW_WEAK __nv_bfloat16 __lw_atomic_add(__nv_bfloat16 *address, __nv_bfloat16 value) {
  unsigned short *bits = (unsigned short *)address, old = __atomic_load_n(bits, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(
      bits, &old, __bfloat16_as_ushort(__hadd(__ushort_as_bfloat16(old), value)), false,
      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return __ushort_as_bfloat16(old);
}
__LW_ATOMIC_UPDATE(atomicAdd, __nv_bfloat16, __lw_atomic_add(address, value))
// As on a GPU, each of the two is atomic by itself.
__LW_ATOMIC_UPDATE(atomicAdd, __nv_bfloat162,
                   {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)})
#endif

#endif
#endif
