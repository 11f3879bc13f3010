// A module declares what it uses, and an error names the operation that needs more.
// RUN: lanewise compile %s --kernel plain --target vulkan -S -o - | FileCheck %s --check-prefix=PLAIN
// RUN: lanewise compile %s --target vulkan --spirv 1.6 -o %t && spirv-val --target-env vulkan1.3 %t
// RUN: lanewise compile %s --target vulkan --spirv 1.5 -S -o - | FileCheck %s --check-prefix=NEWER
// RUN: %{refused} lanewise compile %s --target vulkan --without Int8,Float64 -o %t \
// RUN:   | FileCheck %s --check-prefix=DOUBLE
// RUN: %{refused} lanewise compile %s --target opencl --without Float64 -o %t \
// RUN:   | FileCheck %s --check-prefix=DOUBLE
// RUN: %{refused} lanewise compile %s --target opencl --spirv 1.2 -o %t \
// RUN:   | FileCheck %s --check-prefix=OLD
// RUN: %{refused} lanewise compile %s --target vulkan --without Double -o %t \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// RUN: %{refused} lanewise compile %s --target cpu --spirv 1.3 -o %t | FileCheck %s --check-prefix=CPU
// The failed commands have left the module as it was.
// RUN: spirv-val --target-env vulkan1.3 %t

// UNKNOWN: error: --without takes Shader, Kernel, {{.*}}; not 'Double'
// CPU: error: --spirv does not apply to --target cpu
// NEWER: Version: 1.5
// NEWER-NOT: OpExtension

// PLAIN:      OpCapability Shader
// PLAIN-NEXT: OpCapability Int64
// PLAIN-NEXT: OpCapability PhysicalStorageBufferAddresses
// PLAIN-NEXT: OpExtension "SPV_KHR_physical_storage_buffer"
// PLAIN-NEXT: OpMemoryModel
kernel void plain(global int *out) { out[get_global_id(0)] += 1; }

kernel void precise(global float *out, double factor) {
  // DOUBLE: capabilities.cl:[[@LINE+1]]:{{[0-9]+}}: error: 'fpext' needs the capability Float64, which the target does not have
  out[0] = out[1] * factor;
}

kernel void vote(global uint4 *out) {
  // OLD: capabilities.cl:[[@LINE+1]]:10: error: 'sub_group_ballot' needs the capability GroupNonUniformBallot, which SPIR-V has only since version 1.3
  *out = sub_group_ballot(get_global_id(0) & 1);
}
