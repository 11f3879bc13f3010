// Without a fast gather or a scatter, inactive lanes go to a dummy variable and the mask goes away.
// RUN: lanewise compile %s --target cpu --mcpu znver2 --width 8 --emit-llvm -o - | FileCheck %s
// RUN: %{wide} %s --width 16 | FileCheck %s --check-prefix=NATIVE
// RUN: %{agree} %s --global 32 --arg in=iota:32 --arg out=zeros:32 --print out

// CHECK-NOT: call {{.*}}@llvm.masked.{{gather|scatter}}{{.*}}, <8 x i1> %
// CHECK: @llvm.masked.scatter{{.*}}, <8 x i1> splat (i1 true)
// NATIVE: call void @llvm.masked.scatter{{.*}}, <16 x i1> %
kernel void k(global const uint *in, global uint *out) {
  uint i = get_global_id(0);
  // The addresses of the other lanes are far out of bounds.
  ulong at = (i * 7 & 31) + ((ulong)(i % 3) << 40);
  if (in[i] % 3 == 0)
    out[at] = in[at] + 1;
}
