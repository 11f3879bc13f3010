; LLVM IR is shown by its own lines, bitcode by those of its disassembly.
; RUN: lanewise analyze %s | FileCheck %s
; RUN: lanewise opt %s -o %t.bc
; RUN: lanewise analyze %t.bc --kernel plain | FileCheck %s
; CHECK:      function plain,
; CHECK:                    | define i32 @plain(
; CHECK:      strided {{.*}} | %id = call
; CHECK-NEXT: uniform {{.*}} | %0 = add i32 %n, 1
; CHECK-NEXT: divergent     | %1 = icmp
; CHECK:      divergent     | br i1 {{.*}} <- divergent branch
; CHECK:      divergent     | %r = phi
; CHECK-NEXT: divergent     | ret i32 %r
; CHECK-NEXT:               | }

; RUN: lanewise analyze %s --why %%r | FileCheck %s --check-prefix=WHY
; RUN: lanewise analyze %s --why %%1 | FileCheck %s --check-prefix=NUMBERED
; RUN: lanewise analyze %s --why %%x | FileCheck %s --check-prefix=PARAMETER
; WHY:      ir.ll:[[@LINE+19]]: %r = phi
; WHY-NEXT:   '%r' depends on which way the branch on line [[@LINE+14]] went
; WHY:        the branch depends on '%1'
; WHY:        '%id' comes from llvm.amdgcn.workitem.id.x(), which differs between work-items
; NUMBERED:   '%1' depends on '%id'
; PARAMETER:  '%x' is a parameter

target triple = "amdgcn-amd-amdhsa"

define i32 @plain(i32 inreg %n, i32 %x) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %0 = add i32 %n, 1
  %1 = icmp ult i32 %id, %0
  ; The paths part here.
  br i1 %1, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ 1, %entry ], [ 2, %then ]
  ret i32 %r
}
