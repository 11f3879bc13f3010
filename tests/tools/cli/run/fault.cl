// A kernel that runs off a buffer gets one message, and leaves the output file alone.
// DEFINE: %{run} = %{refused} lanewise run %s --global 4096 --local 64 --arg p=zeros:32 --out p=%t
// RUN: echo old > %t
// RUN: %{run} --threads 4 > %t.log && FileCheck %s < %t.log && count 1 < %t.log
// CHECK: lanewise: error: the kernel faulted, {{.*}} --sanitize
// RUN: %{run} --on interp | FileCheck %s --check-prefix=INTERP
// RUN: grep -x old %t

kernel void overrun(global int *p) {
  // INTERP: fault.cl:[[#@LINE+1]]:{{[0-9]+}}: error:
  p[get_global_id(0)] = 1;
}
