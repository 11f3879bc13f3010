// With the implicit conversions and the operators turned off, as PyTorch builds, the functions
// remain. The interpreter agrees with compiled code on them.
// RUN: for device in cpu interp; do lanewise run %s --global 1 --arg out=zeros:4 --arg x=1.5 \
// RUN:   --print out --on $device | paste -sd ' ' | grep -x '3.75 3.75 1 1' || exit 1; done
#define __CUDA_NO_HALF_CONVERSIONS__
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF2_OPERATORS__
#define __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __CUDA_NO_BFLOAT16_OPERATORS__
#define __CUDA_NO_BFLOAT162_OPERATORS__
#include <cuda_fp8.h>
#include <mma.h>

template <class T> constexpr bool adds(decltype(T() + T()) *) { return true; }
template <class T> constexpr bool adds(...) { return false; }
static_assert(!adds<half>(0) && !adds<half2>(0) && !adds<nv_bfloat16>(0) && !adds<nv_bfloat162>(0));
static_assert(!__is_constructible(half, float) && !__is_constructible(float, nv_bfloat16));

__global__ void kernel(float *out, float x) {
  const half2 a = __float2half2_rn(x);
  const nv_bfloat162 b = __float2bfloat162_rn(x);
  out[0] = __low2float(__hfma2(a, a, a));
  out[1] = __high2float(__hfma2(b, b, b));
  out[2] = __low2float(__hgt2(a, __hneg2(a)));
  out[3] = __bfloat162float(__hadd_sat(b.x, b.y));
}
