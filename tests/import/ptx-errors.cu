// PTX that we cannot translate is an error at its line, but only for a kernel that reaches it.
// RUN: %{refused} lanewise check %s | FileCheck %s
// RUN: lanewise run %s --kernel fine --global 1 --arg p=zeros:1 --print p | grep -x 7

__device__ void unreached() { asm("wgmma.fence.sync.aligned;"); }
__global__ void fine(int *p) { asm("st.b32 [%0], 7;" ::"l"(p)); }

// CHECK-DAG: ptx-errors.cu:[[@LINE+1]]:{{.*}}the PTX instruction 'wgmma.fence.sync.aligned' is not supported
__global__ void unknown() { asm("wgmma.fence.sync.aligned;"); }
// CHECK-DAG: ptx-errors.cu:[[@LINE+1]]:{{.*}}the PTX instruction 'add.odd.s32' is not supported
__global__ void modifier(int *p) { asm("add.odd.s32 %0, 1, 2;" : "=r"(*p)); }
// CHECK-DAG: ptx-errors.cu:[[@LINE+1]]:{{.*}}'add.s32' has too few operands
__global__ void few(int *p) { asm("add.s32 %0, 1;" : "=r"(*p)); }
// CHECK-DAG: ptx-errors.cu:[[@LINE+1]]:{{.*}}'neg.s32' has too many operands
__global__ void many(int *p) { asm("neg.s32 %0, 1, 2;" : "=r"(*p)); }
// CHECK-DAG: ptx-errors.cu:[[@LINE+1]]:{{.*}}'mov.b32' reads 't', which is no known register
__global__ void scope(int *p) { asm("{ .reg .b32 t; } mov.b32 %0, t;" : "=r"(*p)); }
// CHECK-DAG: ptx-errors.cu:[[@LINE+1]]:{{.*}}'bra' needs a label of the same 'asm' statement
__global__ void label() { asm("bra AWAY;"); }
// CHECK-DAG: ptx-errors.cu:[[@LINE+1]]:{{.*}}the inline PTX has a syntax error at '2'
__global__ void syntax(int *p) { asm("add.s32 %0, 1 2;" : "=r"(*p)); }
