// A guarded access has a plain twin for vectors in which every lane passes the guard.
// RUN: %{wide} --local 16 %s | FileCheck %s
// RUN: %{agree} %s --global 48 --local 16 --arg p=iota:19 --arg n=19 --print p | grep ' 34 36$'

// CHECK: full{{.*}}:
// CHECK: = load <16 x i32>
// CHECK: store <16 x i32>
// CHECK: call {{.*}}@llvm.masked.load
// CHECK: call {{.*}}@llvm.masked.store
kernel void twice(global int *p, ulong n) {
  size_t i = get_global_id(0);
  if (i < n)
    p[i] *= 2;
}
