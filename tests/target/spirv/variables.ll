; OpenCL has variables that last between launches, and Vulkan does not.
; RUN: lanewise compile %s --target opencl -o %t && spirv-val --target-env opencl2.0 %t
; RUN: %{refused} lanewise compile %s --target vulkan -o %t | FileCheck %s
target triple = "spir64"

@launches = addrspace(1) global i32 3

define spir_kernel void @counts(ptr addrspace(1) %out) {
  ; CHECK: variables.ll:[[@LINE+1]]:3: error: Vulkan has no variables that last between launches, such as 'launches'; pass a buffer instead
  %count = atomicrmw add ptr addrspace(1) @launches, i32 1 monotonic
  store i32 %count, ptr addrspace(1) %out
  ret void
}
