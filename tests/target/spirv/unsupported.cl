// What a target lacks is an error with its line. Other kernels of the file compile.
// DEFINE: %{compile} = lanewise compile %s -cl-std=CL2.0 -o %t
// RUN: rm -f %t %t.json
// RUN: %{refused} %{compile} --target vulkan --kernel mixes | FileCheck %s --check-prefix=MIXED
// RUN: %{refused} %{compile} --target opencl | FileCheck %s --check-prefix=ASSEMBLY
// RUN: test ! -e %t -a ! -e %t.json
// RUN: %{compile} --target opencl --kernel prints && spirv-val --target-env opencl2.0 %t

kernel void prints(int n) { printf("%d %s\n", n, "apples"); }

kernel void mixes(local long *shared) {
  atom_add(shared, 1);
  // MIXED: unsupported.cl:[[@LINE+1]]:3: error: Vulkan cannot have atomic operations of both 32 and 64 bits on one variable in local memory
  atomic_add((local int *)shared + 2, 1);
}

// ASSEMBLY: unsupported.cl:[[@LINE+1]]:{{[0-9]+}}: error: inline assembly is not supported
kernel void assembles() { __asm__("nop"); }
