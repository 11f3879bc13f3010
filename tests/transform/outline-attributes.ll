; A new function inherits no promise, its calls keep theirs, and it is convergent if one of them is.
; RUN: lanewise opt %s -S -passes=outline | FileCheck %s
; RUN: lanewise opt %s -S -passes='outline<blocks=loop>' | FileCheck %s
; LLVM's own extractors are held to the same.
; RUN: lanewise opt %s -S -passes=loop-extract | FileCheck %s

; CHECK: define i32 @votes(i32 %n) [[PROMISING:#[0-9]+]]
; CHECK: call void @votes.loop(
define i32 @votes(i32 %n) alwaysuniform nodivergencesource convergent {
entry:
  br label %before
before:
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %loop ]
  %first = call i32 @vote(i32 %i) alwaysuniform
  %next = call i32 @step(i32 %first) nodivergencesource
  %done = icmp eq i32 %next, %n
  br i1 %done, label %after, label %loop
after:
  br label %exit
exit:
  ret i32 %next
}

; CHECK: define i32 @counts(i32 %n) [[PROMISING]]
define i32 @counts(i32 %n) alwaysuniform nodivergencesource convergent {
entry:
  br label %before
before:
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %after, label %loop
after:
  br label %exit
exit:
  ret i32 %next
}

declare i32 @vote(i32) convergent
declare i32 @step(i32)

; CHECK: define internal void @votes.loop({{.*}}) [[CONVERGENT:#[0-9]+]] {
; CHECK: call i32 @vote(i32 %i) [[UNIFORM:#[0-9]+]]
; CHECK: call i32 @step(i32 %first) [[NO_SOURCE:#[0-9]+]]
; CHECK: define internal void @counts.loop({{.*}}) {

; CHECK-DAG: attributes [[PROMISING]] = { convergent nodivergencesource alwaysuniform }
; CHECK-DAG: attributes [[CONVERGENT]] = { convergent }
; CHECK-DAG: attributes [[UNIFORM]] = { alwaysuniform }
; CHECK-DAG: attributes [[NO_SOURCE]] = { nodivergencesource }
