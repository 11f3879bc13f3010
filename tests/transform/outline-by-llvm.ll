; LLVM's passes that split a function do not hand its promise to the new part.
; RUN: lanewise opt %s -S -passes=hotcoldsplit | FileCheck %s
; RUN: lanewise opt %s -S -passes=partial-inliner | FileCheck %s

; CHECK: define i32 @promises(i1 %usual) [[WHOLE:#[0-9]+]]
; CHECK: define internal {{.*}}@promises.
; CHECK-NOT: [[WHOLE]] {
; CHECK-NOT: alwaysuniform
; CHECK: attributes [[WHOLE]] = {{.*}}alwaysuniform
; CHECK-NOT: alwaysuniform

define i32 @promises(i1 %usual) alwaysuniform {
entry:
  br i1 %usual, label %exit, label %rare
rare:
  call void @report()
  call void @report()
  call void @report()
  call void @report()
  call void @report()
  call void @report()
  br label %exit
exit:
  ret i32 0
}

define i32 @caller(i1 %usual) {
  %result = call i32 @promises(i1 %usual)
  ret i32 %result
}

declare void @report() cold
