; Without a kernel, the functions are exported by linkage.
; RUN: split-file %s %t
; RUN: lanewise compile %t/plain.ll --target opencl -S -o - | FileCheck %s --check-prefixes=CHECK,OPENCL
; RUN: lanewise compile %t/plain.ll --target vulkan -S -o - | FileCheck %s --check-prefixes=CHECK,VULKAN
; RUN: lanewise compile %t/pointer.ll --target opencl -o %t.spv && spirv-val %t.spv
; RUN: %{refused} lanewise compile %t/pointer.ll --target vulkan -o %t.spv \
; RUN:   | FileCheck %s --check-prefix=POINTER
; RUN: %{refused} lanewise compile %t/empty.ll --target vulkan -o %t.spv \
; RUN:   | FileCheck %s --check-prefix=EMPTY

; CHECK: OpCapability Linkage
; VULKAN: OpMemoryModel Logical GLSL450
; CHECK-NOT: OpEntryPoint
; CHECK: OpDecorate %leading LinkageAttributes "leading" Export
; CHECK-NOT: LinkageAttributes
; OPENCL: OpExtInst %v4uint %{{[0-9]+}} clz
; VULKAN: OpExtInst %v4uint %{{[0-9]+}} FindUMsb
; POINTER: pointer.ll:1: error: 'first' cannot be exported for Vulkan, where only a pointer into a buffer can pass between modules
; EMPTY: empty.ll: error: the file has no kernel, and no function to export

;--- plain.ll
define internal <4 x i32> @helper(<4 x i32> %x) {
  %count = call <4 x i32> @llvm.ctlz(<4 x i32> %x, i1 false)
  ret <4 x i32> %count
}

define <4 x i32> @leading(<4 x i32> %x) {
  %count = call <4 x i32> @helper(<4 x i32> %x)
  ret <4 x i32> %count
}

;--- pointer.ll
define i32 @first(ptr %array) {
  %value = load i32, ptr %array
  ret i32 %value
}

;--- empty.ll
