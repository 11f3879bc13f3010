// The integer, SIMD, memory and ordered atomic intrinsics, and complex numbers. Adding `zero` hides
// an operand from the compiler.
// RUN: lanewise-nvcc %s -o %t && %t | diff - <(echo done)
#include "Inputs/Expect.h"

#include <cuComplex.h>
#include <cuda_pipeline.h>

__global__ void integers(unsigned zero) {
  const unsigned a = 0x807f01ff + zero, b = 0x7f7ffe02 + zero;
  EXPECT(__vadd4(a, b) == 0xfffeff01 && __vadd2(a, b) == 0xfffe0001 && __vsub4(a, b) == 0x010003fd);
  EXPECT(__vaddss4(a, b) == 0xff7fff01 && __vaddus4(a, b) == 0xfffeffff);
  EXPECT(__vsubss2(a, b) == 0x800003fd && __vsubus2(a, b) == 0x01000000);
  EXPECT(__vabs4(a) == 0x807f0101 && __vabsss4(a) == 0x7f7f0101 && __vnegss4(a) == 0x7f81ff01);
  EXPECT(__vabsdiffs4(a, b) == 0xff000303 && __vsads4(a, b) == 261 && __vsadu2(a, b) == 0xfd03);
  EXPECT(__vavgs4(a, b) == 0xff7fff01 && __vavgu4(a, b) == 0x807f8081);
  EXPECT(__vhaddu4(a, b) == 0x7f7f7f80 && __vmaxs2(a, b) == 0x7f7f01ff);
  EXPECT(__vcmpges4(a, b) == 0x00ffff00 && __vsetltu4(a, b) == 0x100 && __vcmpne2(a, b) == ~0U);
  EXPECT(__vimax3_s16x2(a, b, 0x300) == 0x7f7f0300 && __vimin_s16x2_relu(a, b) == 0);
  EXPECT(__viaddmin_u32(a, b, ~0U) == a + b && __viaddmax_s32_relu(a, 1, -5) == 0);
  bool high, low;
  EXPECT(__vibmax_u16x2(a, b, &high, &low) == 0x807ffe02 && high && !low);
  EXPECT(__dp4a(int(a), int(b), 1) == -130 && __dp2a_hi(a, b, 0U) == (0x807f + 0x1ff) * 127);
  EXPECT(__fns(0xaaaaaaaa + zero, 3, 1) == 3 && __fns(0xaaaaaaaa + zero, 2, -1) == 1);
  EXPECT(__fns(b, 0, 2) == 9 && __fns(b, 0, 0) == ~0U && __fns(b, 30, 2) == ~0U);
  EXPECT(__funnelshift_r(a, b, 32) == a && __funnelshift_l(a, b, 8) == 0x7ffe0280);
  EXPECT(__byte_perm(a, b, 0x7250) == 0x7f7ffeff);

  const cuComplex product = cuCmulf(make_cuComplex(1 + zero, 2), make_cuComplex(3e30, 4e30));
  EXPECT(fabsf(cuCimagf(cuCdivf(product, make_cuComplex(3e30, 4e30))) - 2) < 1e-6f);
}

__global__ void memory(int4 *global, int zero) {
  __shared__ int4 shared[2];
  int own[2] = {};
  const void *pointers[] = {global, shared, own};
  EXPECT(__isGlobal(global) && __isShared(shared + zero) && __isLocal(own) && !__isShared(global));
  EXPECT(__isShared(pointers[1 + zero]) && !__isGlobal(pointers[2 + zero]));
  __stcg(global, {1, 2, 3, 4});
  __pipeline_memcpy_async(shared + 1, global, 16, 4 + zero);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  EXPECT(__ldcv(global).w == 4 && shared[1].z == 3 && shared[1].w == 0);
  EXPECT(__cvta_shared_to_generic(unsigned(__cvta_generic_to_shared(shared)) + 16) == shared + 1);
}

// The first warp polls for what the second one writes.
__global__ void handOff(int *flags, float4 *sum) {
  atomicAdd(sum, {1, 2, 3, 4});
  __nv_atomic_max(flags + 3, threadIdx.x, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  if (threadIdx.x == 32) {
    flags[0] = 7;
    __nv_atomic_store_n(flags + 1, 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_BLOCK);
    while (__ldcg(flags + 2) == 0) {
    }
  } else if (threadIdx.x == 0) {
    while (__nv_atomic_load_n(flags + 1, __NV_ATOMIC_ACQUIRE) == 0) {
    }
    int expected = 0;
    EXPECT(!__nv_atomic_compare_exchange_n(flags, &expected, 1, false, __NV_ATOMIC_ACQ_REL,
                                           __NV_ATOMIC_ACQUIRE) &&
           expected == 7);
    __stwt(flags + 2, 1);
  }
}

int main() {
  integers<<<1, 1>>>(0);
  memory<<<1, 1>>>(managed<int4>(1), 0);
  int *flags = managed<int>(4);
  float4 *sum = managed<float4>(1);
  memset(flags, 0, 4 * sizeof(int)), *sum = {};
  handOff<<<1, 64>>>(flags, sum);
  finish();
  EXPECT(flags[3] == 63 && sum->x == 64 && sum->w == 256);
  puts("done");
}
