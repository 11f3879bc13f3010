// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for cpu in gfx900 gfx1030 gfx1100; do \
// RUN:   lanewise compile %s --target amdgcn --mcpu $cpu -o $cpu.hsaco 2> summary && \
// RUN:   FileCheck %s --check-prefix SUMMARY < summary && \
// RUN:   llvm-readelf -h --notes $cpu.hsaco | FileCheck %s -DCPU=$cpu && \
// RUN:   lanewise compile %s --target amdgcn --mcpu $cpu -S -o $cpu.s && \
// RUN:   llvm-mc -triple amdgcn-amd-amdhsa -mcpu $cpu -filetype obj $cpu.s -o $cpu.o || exit 1; done

// SUMMARY: arguments: {{[1-9][0-9]*}} SGPRs, {{[1-9][0-9]*}} VGPRs, 0 bytes of scratch, 256 bytes of LDS
// SUMMARY: table: {{.*}} VGPRs, {{4[0-9][0-9][0-9]}} bytes of scratch, 0 bytes of LDS

// CHECK: Type: DYN
// CHECK: Flags: {{.*}}[[CPU]]

typedef struct {
  char tag;
  long count;
  short rest[3];
} Record;

// CHECK: .name: out
// CHECK: .value_kind: global_buffer
// CHECK: .name: record
// CHECK-NEXT: .offset: 8
// CHECK-NEXT: .size: 24
// CHECK: .value_kind: by_value
// CHECK: .name: spare
// CHECK: .value_kind: dynamic_shared_pointer
// CHECK: .access: read_only
// CHECK: .value_kind: image
// CHECK: .value_kind: sampler
// CHECK: .value_kind: hidden_printf_buffer
// CHECK: .max_flat_workgroup_size: 64
// CHECK: .name: arguments
// CHECK: amdhsa.printf:
// CHECK-NEXT: '1:1:4:tag %d\n'
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
arguments(global float *out, Record record, local int *spare, read_only image2d_t image,
          sampler_t sampler) {
  local float tile[64];
  int i = get_local_id(0);
  spare[i] = record.count;
  tile[i] = read_imagef(image, sampler, (float2)(i, 0)).x;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = sin(tile[63 - i]) + spare[0];
  printf("tag %d\n", record.tag);
}

kernel void table(global int *p) {
  int counts[1024] = {0};
  for (int i = 0; i < p[0]; ++i)
    counts[p[i]] += i;
  p[0] = counts[p[1]];
}
