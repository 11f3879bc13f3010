; OpenCL has variables that last between launches, and Vulkan gets a parameter for each.
; RUN: lanewise compile %s --target opencl -o %t && spirv-val --target-env opencl2.0 %t
; RUN: lanewise compile %s --target vulkan -o %t && FileCheck %s < %t.json
; CHECK: "name": "launches"
; CHECK: "initialValue": "03000000"

; That is not possible for one whose address is the value of another.
; RUN: sed 's/^; @/@/' %s | %{refused} lanewise compile -x ir - --target vulkan -o %t \
; RUN:   | FileCheck %s --check-prefix=POINTED
target triple = "spir64"

@launches = addrspace(1) global i32 3
; @place = addrspace(1) global ptr addrspace(1) @launches

define spir_kernel void @counts(ptr addrspace(1) %out) {
  ; POINTED: :[[@LINE+1]]:3: error: Vulkan has no variables that last between launches, such as 'launches'; pass a buffer instead
  %count = atomicrmw add ptr addrspace(1) @launches, i32 1 monotonic
  store i32 %count, ptr addrspace(1) %out
  ret void
}
