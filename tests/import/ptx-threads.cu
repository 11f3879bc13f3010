// PTX's instructions on memory, warps and blocks.
// RUN: for on in interp cpu; do lanewise run %s --on $on --global 64 --local 64 --arg out=zeros:3 \
// RUN:   --arg data=iota:1024 --print out | paste -sd ' ' | grep -x '64 0 0' || exit 1; done
#include "Inputs/Ptx.h"

#include <cuda_fp16.h>

__device__ void accesses(unsigned *out, unsigned *data) {
  unsigned *own = data + 8 * threadIdx.x, a, b, c, d;
  asm("ld.global.nc.L2::128B.v2.u32 {%0, %1}, [%2+8];" : "=r"(a), "=r"(b) : "l"(own));
  CHECK(a == 514 + 8 * threadIdx.x && b == a + 1);
  asm volatile("st.cg.v4.b32 [%0 + %1], {1, 2, 3, -128};" ::"l"(own), "n"(16) : "memory");
  asm volatile("ld.volatile.global.v4.b32 {%0, %1, %2, %3}, [%4+-16];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"((size_t)(own + 8)) : "memory");
  CHECK(a == 1 && b == 2 && c == 3 && d == -128 && own[6] == 3);
  asm volatile("fence.acq_rel.gpu; ld.acquire.sys.s8 %0, [%1+28];" : "=r"(a) : "l"(own) : "memory");
  CHECK(a == -128);
  // A false guard keeps the access from happening.
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.release.gpu.b32 [%0], 9; }"
               ::"l"(threadIdx.x % 2 ? own : nullptr), "r"(threadIdx.x % 2) : "memory");
  CHECK(own[0] == (threadIdx.x % 2 ? 9 : 512 + 8 * threadIdx.x));
}

__device__ void atomics(unsigned *out, unsigned *data) {
  unsigned old;
  asm volatile("red.global.add.noftz.f16x2 [%1], %2; red.relaxed.cta.min.s32 [%1+4], %3;"
               "red.inc.u32 [%1+8], 9; atom.acq_rel.gpu.cas.b32 %0, [%1+12], 3, 100;"
               "red.add.f32 [%1+16], 0.5;"
               : "=r"(old) : "l"(data), "r"(0x3c004000), "r"(-threadIdx.x) : "memory");
  CHECK(__syncthreads_count(old == 3) == 1);
  CHECK(data[0] == 0x54005800 && data[1] == -63 && data[2] == 6 && data[3] == 100 &&
        data[4] == 0x42000000);
}

__device__ void shared(unsigned *out, unsigned *data) {
  __shared__ uint4 first[64], second[64];
  __shared__ unsigned long long barrier;
  const unsigned id = threadIdx.x, address = __cvta_generic_to_shared(&barrier);
  CHECK(__cvta_shared_to_generic(address) == &barrier);
  GIVES64(1, "{ .reg .pred p; isspacep.shared p, %1; selp.b64 %0, 1, 0, p; }", (size_t)first)
  GIVES64(1, "{ .reg .pred p; isspacep.global p, %1; selp.b64 %0, 1, 0, p; }", (size_t)data)
  if (id == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(address) : "memory");
  asm volatile("{ .reg .u64 wide; .reg .u32 narrow; cvta.to.shared.u64 wide, %0;"
               "cvt.u32.u64 narrow, wide; cp.async.cg.shared.global [narrow], [%1], 16, %2; }"
               "cp.async.commit_group; cp.async.wait_group 0; bar.sync 0;"
               ::"l"(second + id), "l"(data + 4 * id), "r"(id % 2 ? 16 : 4) : "memory");
  CHECK(second[id ^ 1].x == 4 * (id ^ 1) && second[id ^ 1].w == (id % 2 ? 0 : 4 * (id ^ 1) + 3));
  asm volatile("st.shared.u32 [%0+4], %1;" ::"r"((unsigned)__cvta_generic_to_shared(first + id)), "r"(id) : "memory");
  CHECK(first[id].y == id);

  // Each phase ends with the arrival of the second warp.
  for (int phase = 0; phase < 3; ++phase)
    for (int warp = 0; warp < 2; ++warp) {
      if (id / 32 == warp)
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address) : "memory");
      __syncthreads();
      GIVES32(warp, "{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2;"
                    "selp.b32 %0, 1, 0, p; }", address, phase % 2)
      __syncthreads();
    }
}

__device__ void warps(unsigned *out) {
  const unsigned lane = threadIdx.x % 32;
  GIVES32(lane < 2 ? lane : 2 * lane - 2, "{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0, -1;"
                                          "@p add.u32 %0, %0, %1; }", lane)
  GIVES32(31, "{ .reg .pred p; setp.lt.u32 p, %1, 5; vote.sync.ballot.b32 %0, p, -1; }", lane)
  GIVES32(0x55555555 << lane % 2, "match.any.sync.b32 %0, %1, -1;", lane % 2)
  GIVES32(-31, "redux.sync.min.s32 %0, %1, -1;", -lane)
  GIVES32((1U << lane) - 1, "bar.warp.sync -1; mov.u32 %0, %%lanemask_lt;")
  GIVES32(10, "{ .reg .pred p; setp.lt.u32 p, %1, 5; bar.red.popc.u32 %0, 0, p; }", lane)
}

__device__ void leaveIf(bool condition) {
  if (condition)
    asm volatile("exit;");
}

__device__ void matrices(unsigned *out) {
  __shared__ __align__(16) __half a[16][16], b[16][8];
  for (int i = threadIdx.x; i < 256; i += 64) {
    a[i / 16][i % 16] = __int2half_rn(i * 7 % 11 - 5);
    if (i < 128)
      b[i / 8][i % 8] = __int2half_rn(i * 5 % 13 - 6);
  }
  __syncthreads();
  const int lane = threadIdx.x % 32;
  float d[4] = {1, 1, 1, 1};
  asm volatile("{ .reg .b32 a<4>, b<2>;"
               "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {a0, a1, a2, a3}, [%4];"
               "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {b0, b1}, [%5];"
               "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3},"
               "{a0, a1, a2, a3}, {b0, b1}, {%0, %1, %2, %3}; }"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"((unsigned)__cvta_generic_to_shared(&a[lane % 16][lane / 16 * 8])),
                 "r"((unsigned)__cvta_generic_to_shared(b[lane % 16])) : "memory");
  for (int i = 0; i < 4; ++i) {
    float sum = 1;
    for (int k = 0; k < 16; ++k)
      sum += __half2float(a[lane / 4 + i / 2 * 8][k]) * __half2float(b[k][lane % 4 * 2 + i % 2]);
    CHECK(d[i] == sum);
  }
  // A has -1 in its first column, and B has lane numbers in its first row.
  GIVES32(-8 * (lane % 4), "mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0, _}, {%1}, {%2}, {0, 0};",
          lane % 4 == 0 ? 0xff : 0, lane)
}

__global__ void all(unsigned *out, unsigned *data) {
  shared(out, data);
  accesses(out, data + 512);
  atomics(out, data);
  warps(out);
  matrices(out);
  atomicAdd(out, 1);
  leaveIf(threadIdx.x % 3 == 0);
  CHECK(threadIdx.x % 3 != 0);
}
