// RUN: %{lavapipe} %s -cl-std=CL2.0 --kernel counters --global 32 --local 16 --arg out=zeros:8 \
// RUN:   --print out | FileCheck %s
// RUN: lanewise compile %s -cl-std=CL2.0 --target vulkan -S -o - \
// RUN:   | FileCheck %s --check-prefix=VULKAN
// RUN: lanewise compile %s -cl-std=CL2.0 --target opencl -S -o - \
// RUN:   | FileCheck %s --check-prefix=OPENCL

// CHECK: 32 -31 31 -1 496 240 1 -32
kernel void counters(global int *out) {
  local int sum;
  int id = get_global_id(0);
  if (get_local_id(0) == 0)
    sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&out[0]);
  atomic_min(&out[1], -id);
  atomic_max((global uint *)&out[2], id);
  atomic_or(&out[3], 1u << id);
  for (int seen = 0, old; (old = atomic_cmpxchg(&out[4], seen, seen + id)) != seen;)
    seen = old;
  atomic_add(&sum, get_local_id(0));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    atomic_add(&out[5], sum);
  atomic_store((global atomic_int *)&out[6], 1);
  atomic_fetch_sub((global atomic_int *)&out[7], 1);
}

// A work-item sees what another wrote before a barrier only through a coherent pointer.
// VULKAN: OpCapability Int64Atomics
// VULKAN: Coherent
// VULKAN-LABEL: %wide = OpFunction
// 72 is AcquireRelease and UniformMemory; 328 adds WorkgroupMemory.
// VULKAN: OpControlBarrier %uint_2 %uint_2 %uint_72
// VULKAN: OpAtomicIAdd %ulong %{{[0-9]+}} %uint_1 %uint_328
// OPENCL-LABEL: %wide = OpFunction
// 528 is SequentiallyConsistent and CrossWorkgroupMemory; 784 adds WorkgroupMemory.
// OPENCL: OpControlBarrier %uint_2 %uint_2 %uint_528
// OPENCL: OpAtomicIAdd %ulong %{{[0-9]+}} %uint_1 %uint_784
kernel void wide(global atomic_long *total, global long *values) {
  values[get_global_id(0)] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  atomic_fetch_add(total, values[0]);
}
