// A variable that a host can reach is an argument, and so is the size of extern shared memory.
// DEFINE: %{launch} = %s --global 4 --local 4 --arg out=zeros:4 --arg tile=local:16
// RUN: %S/Inputs/agree.sh %{launch} --arg weights=1,2,3 --print out --print calls \
// RUN:   | grep -x '40 63 42 21 11'
// RUN: lanewise run %{launch} --arg calls=100 --print out --print calls | xargs | grep -x '40 30 20 10 104'
// RUN: %{refused} lanewise run %{launch} --arg weights=iota:5 | grep 'the variable has only 16 bytes'
// RUN: %{refused} lanewise run %s --global 4 --arg out=zeros:4 | grep "missing an --arg for 'tile'"

// RUN: lanewise compile %s --target vulkan -o %t.spv && FileCheck %s < %t.*json
// CHECK:      "name": "calls"
// CHECK:      "variableBytes": 4,
// CHECK-NEXT: "initialValue": "07000000"

__constant__ int weights[4];
__constant__ int table[4] = {10, 20, 30, 40};
__device__ unsigned calls = 7;
extern __shared__ int tile[];

__device__ int mirrored() {
  extern __shared__ char bytes[];
  atomicInc(&calls, 1000);
  return ((int *)bytes)[3 - threadIdx.x];
}

__global__ void weigh(int *out) {
  const int id = threadIdx.x;
  tile[id] = table[id] + 11 * weights[id];
  __syncthreads();
  out[id] = mirrored();
}
