; LLVM merges loads of AMDGPU's launch fields into vectors and wider integers, and narrows them.
; RUN: %{agree} %s --global 780,10 --local 260,2 --arg out=zeros:1 --print out | FileCheck %s
; CHECK: {{^}}3 5 131332 1{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load <2 x i32>, ptr addrspace(4) %hidden
  %sizes.at = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %sizes = load i32, ptr addrspace(4) %sizes.at
  %upper.at = getelementptr i8, ptr addrspace(4) %hidden, i64 13
  %upper.byte = load i8, ptr addrspace(4) %upper.at
  %upper = zext i8 %upper.byte to i32

  %a = shufflevector <2 x i32> %groups, <2 x i32> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 0>
  %b = insertelement <4 x i32> %a, i32 %sizes, i32 2
  %c = insertelement <4 x i32> %b, i32 %upper, i32 3
  store <4 x i32> %c, ptr addrspace(1) %out
  ret void
}
