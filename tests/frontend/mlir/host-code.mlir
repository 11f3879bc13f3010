// Each gpu.launch is a kernel, and the host's code around it is left out.
// RUN: %{agree} %s --kernel main_kernel --global 4 --arg 0=iota:4 --print 0 | FileCheck %s --check-prefix=FIRST
// RUN: %{agree} %s --kernel main_kernel.2 --global 4 --arg 0=iota:4 --print 0 | FileCheck %s --check-prefix=SECOND
// FIRST: 0 2 4 6
// SECOND: 0 4 8 12

func.func @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %data = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %x = memref.load %data[%tx] : memref<4xi32>
    %y = func.call @twice(%x) : (i32) -> i32
    memref.store %y, %data[%tx] : memref<4xi32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %x = memref.load %data[%tx] : memref<4xi32>
    %y = func.call @twice(%x) : (i32) -> i32
    %z = func.call @twice(%y) : (i32) -> i32
    memref.store %z, %data[%tx] : memref<4xi32>
    gpu.terminator
  }
  return
}
