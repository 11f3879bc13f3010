; LLVM's passes that split a function do not hand its promise to the new part.
; RUN: lanewise opt %s -S -passes=hotcoldsplit | FileCheck %s
; RUN: lanewise opt %s -S -passes=partial-inliner | FileCheck %s

; CHECK: define internal {{.*}}@promises.{{.*}}) [[PART:#[0-9]+]]
; CHECK: attributes [[PART]] = {
; CHECK-NOT: alwaysuniform
; CHECK-SAME: }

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
