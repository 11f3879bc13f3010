; %more is uniform inside the loop. After it, each lane has the value from the iteration in which
; it left: true if it broke out, and false if it ran to the end.
; RUN: %{agree} %s --global 8 --arg out=zeros:8 --print out | FileCheck %s

; CHECK: 1 1 1 1 0 0 0 0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, 4
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  %hit = icmp eq i32 %i, %id
  br i1 %hit, label %exit, label %head
exit:
  %result = zext i1 %more to i32
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %slot
  ret void
}
