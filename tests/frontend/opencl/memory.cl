// vload, vstore and asynchronous copies.
// RUN: %{agree} %s --global 4 --local 4 --arg out=zeros:2 --arg counts=iota:40 \
// RUN:   --arg copy=zeros:40 --print out | FileCheck %s
// CHECK: {{^}}0 4{{$}}
#include "Inputs/expect.h"

kernel void k(global int *out, global const short *counts, global short *copy) {
  short i = get_local_id(0);
  EXPECT_ALL(vload3(i, counts + 1) == (short3)(1, 2, 3) + (short)(3 * i));
  local short packed[13];
  packed[12] = 99;
  vstore3((short3)(i), i, packed);
  barrier(CLK_LOCAL_MEM_FENCE);
  EXPECT(packed[3 * i] == i && packed[3 * i + 2] == i && packed[12] == 99);

  // 2049 and 70000 lie between halves. Only the aligned forms pad a vector of three.
  ushort bits[8] __attribute__((aligned(8))) = {0};
  half *halves = (half *)bits;
  float3 x = (float3)(2049 + 4 * i, -2049, 70000);
  vstore_half3(x, 1, halves);
  EXPECT_ALL(vload_half4(0, halves + 3) == (float4)(2048 + 4 * i, -2048, INFINITY, 0));
  vstorea_half3_rtp(x, 1, halves);
  EXPECT_ALL(vloada_half3(1, halves) == (float3)(2050 + 4 * i, -2048, INFINITY));
  vstore_half3_rtn(x, 0, halves);
  EXPECT_ALL(vload_half3(0, halves) == (float3)(2048 + 4 * i, -2050, 65504));
  vstore_half_rtz(-x.z, 7, halves);
  EXPECT(bits[7] == 0xfbff);
  // Rounding to a float first would make this a tie.
  vstore_half(2049 + 4 * i + 0x1p-30, 0, halves);
  EXPECT(vload_half(0, halves) == 2050 + 4 * i);

  local short tile[10];
  local short3 padded[2];
  prefetch(counts, 40);
  event_t event = async_work_group_strided_copy(tile, counts, 10, 3, 0);
  event = async_work_group_copy(padded, (global const short3 *)counts, 2, event);
  wait_group_events(1, &event);
  EXPECT(tile[9 - i] == 27 - 3 * i && padded[1].z == 6);
  event = async_work_group_strided_copy(copy, tile, 10, 4, 0);
  wait_group_events(1, &event);
  EXPECT(copy[36 - 4 * i] == 27 - 3 * i && copy[4 * i + 1] == 0);
  FINISH();
}
