; Edges that ranges or known bits rule out. Labels are model-labelled.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @decided(i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %past = icmp ugt i32 %tid, 4096
  br i1 %past, label %never, label %first
never:
  %u.unreached = add i32 %tid, 1 ; no lane computes it
  br label %first
first:
  %u.choice = phi i32 [ %u.unreached, %never ], [ %n, %entry ]
  %even = shl i32 %tid, 1
  %bit = and i32 %even, 1
  switch i32 %bit, label %second [ i32 0, label %zero ]
zero:
  %d.reached = add i32 %tid, 2
  br label %second
second:
  %u.case = phi i32 [ %tid, %first ], [ %n, %zero ]
  ret void
}

define amdgpu_kernel void @taken_in_a_later_iteration(i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %flag = phi i1 [ false, %entry ], [ true, %latch ]
  br i1 %flag, label %later, label %latch
later:
  %d.reached = add i32 %tid, 1
  br label %latch
latch:
  %d.choice = phi i32 [ %d.reached, %later ], [ %n, %loop ]
  %again = icmp ne i32 %n, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
