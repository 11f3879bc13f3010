// Arguments reach a Vulkan kernel through a block, which the JSON beside the module describes.
// RUN: rm -f %t.spv.json && lanewise compile %s --target vulkan -o %t.spv
// RUN: FileCheck %s < %t.spv.json
// RUN: printf '\1\0\0\0\2\0\0\0\3\0\0\0' > %t.number
// RUN: %{lavapipe} %s --kernel small --global 4 --local 4 --arg c=-3 --arg n=@%t.number \
// RUN:   --arg d=0.5 --arg out=zeros:4 --arg scratch=local:16 --print out \
// RUN:   | FileCheck %s --check-prefix=SMALL
// RUN: %{lavapipe} %s --kernel large --global 2,2 --arg a=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16 \
// RUN:   --arg b=100,200,300 --arg out=zeros:4 --print out | FileCheck %s --check-prefix=LARGE

typedef struct {
  int digits[3];
} Number;

// CHECK:      "version": 1,
// CHECK-NEXT: "spirv": "1.3",
// CHECK:      "name": "small",
// CHECK-NEXT: "block": "pushConstants",
// CHECK-NEXT: "blockBytes": 32,
// CHECK:      "name": "c",
// CHECK-NEXT: "type": "char",
// CHECK-NEXT: "kind": "value",
// CHECK-NEXT: "offset": 0,
// CHECK-NEXT: "bytes": 1
// CHECK:      "name": "n",
// CHECK:      "offset": 4,
// CHECK-NEXT: "bytes": 12
// CHECK:      "name": "out",
// CHECK:      "kind": "global",
// CHECK-NEXT: "offset": 24,
// CHECK:      "kind": "local",
// CHECK-NEXT: "sizeConstant": 3
// CHECK:      "launch": {},
// CHECK-NEXT: "localBytes": 0,
// CHECK-NEXT: "requiredLocalSize"
// SMALL: 920.5 126.5 190.5 920.5
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void
small(char c, Number n, double d, global float *out, local int *scratch) {
  int id = get_local_id(0);
  n.digits[id % 3] = 9;
  scratch[id] = n.digits[0] * 100 + n.digits[1] * 10 + n.digits[2];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = scratch[3 - id] + c + d;
}

// CHECK:      "name": "large",
// CHECK-NEXT: "block": "buffer",
// CHECK:      "globalOffset":
// CHECK-NEXT: "groupCount":
// CHECK-NEXT: "firstGroup":
// CHECK-NEXT: "workDim":
// LARGE: 321 321 321 320
kernel void large(long16 a, int3 b, global int *out) {
  int id = get_global_id(0) + 2 * get_global_id(1);
  out[id] = a.sf + b.z + get_work_dim() + get_global_size(id) + (id == 2) + (id < 3) + (id == 3);
}
