; A move that overlaps, and a fill whose length differs between lanes and may be 0.
; RUN: %{agree} %s --global 3 --arg out=iota:12 --print out | FileCheck %s

; CHECK: 0 0 1 2 255 4 5 6 65535 8 9 10
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %row = getelementptr [4 x i32], ptr addrspace(1) %out, i64 %id
  %second = getelementptr i32, ptr addrspace(1) %row, i64 1
  call void @llvm.memmove(ptr addrspace(1) align 4 %second, ptr addrspace(1) align 4 %row, i64 12, i1 false)
  call void @llvm.memset(ptr addrspace(1) %row, i8 -1, i64 %id, i1 false)
  ret void
}

declare i64 @_Z13get_global_idj(i32)
