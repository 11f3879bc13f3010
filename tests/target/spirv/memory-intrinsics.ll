; Copies and fills of any length, between any memories.
; RUN: %{lavapipe} %s --global 1 --arg out=iota:6 --arg n=5 --print out | FileCheck %s

; Bytes 4 to 8 of the buffer land on bytes 1 to 5 of 0x11s, and move up by one.
; CHECK: 65809 285343744 2 3 4 5
target triple = "spir64"

@shared = internal addrspace(3) global [16 x i8] undef

define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %own = alloca [16 x i8]
  call void @llvm.memset(ptr %own, i8 17, i32 16, i1 false)
  %second = getelementptr i8, ptr %own, i64 1
  %third = getelementptr i8, ptr %own, i64 2
  %source = getelementptr i32, ptr addrspace(1) %out, i64 1
  call void @llvm.memcpy(ptr %second, ptr addrspace(1) %source, i32 %n, i1 false)
  call void @llvm.memmove(ptr %third, ptr %second, i32 %n, i1 false)
  call void @llvm.memcpy(ptr addrspace(3) @shared, ptr %own, i32 16, i1 false)
  call void @llvm.memcpy(ptr addrspace(1) %out, ptr addrspace(3) @shared, i32 8, i1 false)
  ret void
}
