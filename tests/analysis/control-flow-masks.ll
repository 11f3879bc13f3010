; The masks of AMDGPU's structured control flow belong to the wave, so they stay uniform after a
; divergent loop. Any other uniform value does not.
; RUN: lanewise opt -passes='print<uniformity>' -disable-output %s 2>&1 | FileCheck %s
; RUN: lanewise opt -passes='print<uniformity;refined>' -disable-output %s 2>&1 | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: BLOCK latch
; CHECK: {{^ +}}%mask.inner = phi
; CHECK-LABEL: BLOCK after
; CHECK: {{^ +}}%mask.out = phi
; CHECK-NEXT: {{^ +}}%saved.out = phi
; CHECK-NEXT: DIVERGENT: %ballot.out = phi
; CHECK-NEXT: DIVERGENT: %count.out = phi
define amdgpu_kernel void @k() {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %outer
outer:
  %round = phi i32 [ 0, %entry ], [ %round.next, %latch ]
  br label %inner
inner:
  %gone = phi i64 [ 0, %outer ], [ %mask, %inner ]
  %count = phi i32 [ 0, %outer ], [ %count.next, %inner ]
  %count.next = add i32 %count, 2
  %enough = icmp ugt i32 %count.next, %id
  %ballot = call i64 @llvm.amdgcn.ballot.i64(i1 %enough)
  %if = call { i1, i64 } @llvm.amdgcn.if.i64(i1 %enough)
  %saved = extractvalue { i1, i64 } %if, 1
  %mask = call i64 @llvm.amdgcn.if.break.i64(i1 %enough, i64 %gone)
  %all = call i1 @llvm.amdgcn.loop.i64(i64 %mask)
  br i1 %all, label %latch, label %inner
latch:
  %mask.inner = phi i64 [ %mask, %inner ]
  %round.next = add i32 %round, 1
  %done = icmp ugt i32 %round.next, %id
  br i1 %done, label %after, label %outer
after:
  %mask.out = phi i64 [ %mask.inner, %latch ]
  %saved.out = phi i64 [ %saved, %latch ]
  %ballot.out = phi i64 [ %ballot, %latch ]
  %count.out = phi i32 [ %count.next, %latch ]
  call void @llvm.amdgcn.end.cf.i64(i64 %mask.out)
  ret void
}
