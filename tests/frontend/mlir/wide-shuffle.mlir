// A shuffle among 32 lanes gets a subgroup that has them.
// RUN: %{agree} %s --global 32 --local 32 --arg data=iota:32 --print data | FileCheck %s
// CHECK: {{^}}16 17 {{.*}} 31 0 1 {{.*}} 15{{$}}
func.func @k(%data: memref<32xi32>) attributes {gpu.kernel} {
  %c16 = arith.constant 16 : i32
  %c32 = arith.constant 32 : i32
  %i = gpu.thread_id x
  %x = memref.load %data[%i] : memref<32xi32>
  %y, %valid = gpu.shuffle xor %x, %c16, %c32 : i32
  memref.store %y, %data[%i] : memref<32xi32>
  return
}
