// Without Float16, a Kernel module computes in floats and rounds after each operation.
// RUN: lanewise compile %s --kernel k --target opencl -S -o - | FileCheck %s --check-prefix=NATIVE
// RUN: lanewise compile %s --kernel k --target opencl --without Float16 -o %t
// RUN: spirv-val --target-env opencl1.2 %t && spirv-dis %t | FileCheck %s
// RUN: %{refused} lanewise compile %s --kernel steps --target opencl --without Float16 -o %t \
// RUN:   | FileCheck %s --check-prefix=ERROR
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// NATIVE: OpCapability Float16
// NATIVE: OpFDiv %v2half
// CHECK: vload_half
// CHECK: OpFDiv %v2float
// CHECK: vstore_half_r {{.*}} RTE
// CHECK: OpExtInst %v2float %{{[0-9]+}} sqrt
kernel void k(global half2 *values, half limit) {
  half2 root = sqrt(values[1] / values[2]);
  values[0] = root.x < limit ? root : (half2)3;
}

// ERROR: half-arithmetic.cl:[[@LINE+1]]:{{[0-9]+}}: error: 'nextafter' needs the capability Float16
kernel void steps(global half *values) { values[0] = nextafter(values[1], values[2]); }
