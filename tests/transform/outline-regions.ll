; RUN: lanewise opt %s -S -passes='outline<function=diamond;blocks=left;1;top>' | FileCheck %s
; CHECK: define i32 @diamond(
; CHECK: call void @diamond.top(
; CHECK: define internal void @diamond.top(
; CHECK-DAG: add i32 %x, 1
; CHECK-DAG: mul i32 %x, 3

; RUN: lanewise opt %s -S -passes='outline<function=nest>' | FileCheck %s --check-prefix=LOOPS
; LOOPS: define internal {{.*}} @nest.outer(
; LOOPS-NOT: define
; LOOPS: inner:
; LOOPS: define internal {{.*}} @nest.second(
; LOOPS-NOT: define

; RUN: %{refused} lanewise opt %s -passes='outline<blocks=left;1>' > %t
; RUN: %{refused} lanewise opt %s -passes='outline<blocks=top;nowhere>' >> %t
; RUN: %{refused} lanewise opt %s -passes='outline<function=nobody>' >> %t
; RUN: %{refused} lanewise opt %s -passes='outline<blocks=votes>' >> %t
; RUN: %{refused} lanewise opt %s -passes='outline<blocks=allocates>' >> %t
; RUN: FileCheck %s --check-prefix=REFUSED < %t
; REFUSED: error: cannot outline a region of 'diamond': control enters it at more than one block
; REFUSED-NEXT: error: cannot outline: no function has the blocks top, nowhere
; REFUSED-NEXT: error: cannot outline: no function 'nobody' is defined
; REFUSED-NEXT: error: cannot outline a region of 'tied': a token crosses its border
; REFUSED-NEXT: error: cannot outline a region of 'tied': it holds an alloca

define i32 @diamond(i1 %c, i32 %x) {
  br label %top
top:
  br i1 %c, label %left, label %1
left:
  %a = add i32 %x, 1
  br label %join
1:
  %b = mul i32 %x, 3
  br label %join
join:
  %r = phi i32 [ %a, %left ], [ %b, %1 ]
  ret i32 %r
}

define void @nest(i1 %a, i1 %b, i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %a, label %inner, label %latch
dead:
  br label %latch
latch:
  br i1 %b, label %outer, label %second
second:
  br i1 %c, label %second, label %exit
exit:
  ret void
}

define void @tied() convergent {
entry:
  %token = call token @llvm.experimental.convergence.entry()
  br label %votes
votes:
  call void @tied() [ "convergencectrl"(token %token) ]
  br label %allocates
allocates:
  %memory = alloca i32
  ret void
}
