; An atomic that SPIR-V lacks becomes a loop around a compare-and-exchange of the whole word.
; RUN: %{lavapipe} %s --global 8 --local 8 --arg out=zeros:5 --print out | FileCheck %s
; RUN: lanewise compile %s --target opencl -o %t && spirv-val --target-env opencl1.2 %t

; 0x02020202, the bits of 8.0, 8 wrapped after 4, 7 << 16, and 8 times 42.
; CHECK: 33686018 1090519040 3 458752 336
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %own = alloca [2 x i32]
  %id = call i64 @_Z12get_local_idj(i32 0)
  store [2 x i32] [i32 40, i32 40], ptr %own
  %parity = and i64 %id, 1
  %private = getelementptr i32, ptr %own, i64 %parity
  %ignored = atomicrmw add ptr %private, i32 2 monotonic
  %sum = load i32, ptr %private
  %total = getelementptr i32, ptr addrspace(1) %out, i64 4
  atomicrmw add ptr addrspace(1) %total, i32 %sum monotonic

  %quarter = and i64 %id, 3
  %byte = getelementptr i8, ptr addrspace(1) %out, i64 %quarter
  atomicrmw add ptr addrspace(1) %byte, i8 1 monotonic
  %real = getelementptr i32, ptr addrspace(1) %out, i64 1
  atomicrmw fadd ptr addrspace(1) %real, float 1.0 seq_cst
  %counter = getelementptr i32, ptr addrspace(1) %out, i64 2
  atomicrmw uinc_wrap ptr addrspace(1) %counter, i32 4 monotonic
  %upper = getelementptr i16, ptr addrspace(1) %out, i64 7
  %short = trunc i64 %id to i16
  atomicrmw umax ptr addrspace(1) %upper, i16 %short monotonic
  ret void
}

declare i64 @_Z12get_local_idj(i32)
