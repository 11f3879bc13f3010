// A barrier or a mask does not wait for threads that exit.
// DEFINE: %{launch} = %s --global 96 --local 96 --arg out=zeros:3 --print out
// RUN: %S/Inputs/agree.sh %{launch} --kernel early --arg n=41 | grep -x '820 41 0'
// RUN: %S/Inputs/agree.sh %{launch} --kernel lastWrites --arg n=41 | grep -x '4560 0 0'
// These threads leave a loop in different phases, which the analysis of the source does not model.
// RUN: for device in interp cpu vulkan; do lanewise run %{launch} --kernel oneByOne --on $device \
// RUN:   | xargs | grep -x '4560 0 0' || exit 1; done

// Those that go on to another one are not excused.
// RUN: %{refused} lanewise run %{launch} --on interp --kernel skipsBarrier | FileCheck %s --check-prefix=BARRIER
// RUN: %{refused} lanewise run %{launch} --on interp --kernel skipsShuffle | FileCheck %s --check-prefix=MASK

__global__ void early(int *out, int n) {
  __shared__ int values[96];
  if (threadIdx.x >= n)
    return;
  values[threadIdx.x] = threadIdx.x;
  const int count = __syncthreads_count(1);
  atomicAdd(out, values[n - 1 - threadIdx.x]);
  out[1] = count;
}

__device__ bool leaves(int *values, int n) {
  if (threadIdx.x < n) {
    values[threadIdx.x] = threadIdx.x;
    __syncthreads();
    return false;
  }
  return true;
}

// What a thread writes before it exits is there after the barrier.
__global__ void lastWrites(int *out, int n) {
  __shared__ int values[96];
  if (leaves(values, n)) {
    values[threadIdx.x] = threadIdx.x;
    return;
  }
  for (int index = threadIdx.x; index < 96; index += n)
    atomicAdd(out, values[index]);
}

__global__ void oneByOne(int *out) {
  __shared__ int sum;
  sum = 0;
  __syncthreads();
  for (int turn = 95; turn != threadIdx.x; --turn)
    __syncthreads();
  sum += threadIdx.x;
  if (threadIdx.x == 0)
    *out = sum;
}

__global__ void skipsBarrier(int *out) {
  if (threadIdx.x != 5)
    // BARRIER: exits.cu:[[@LINE+1]]:5: error: divergent barrier: work-item {{[0-9]+}} reaches it without work-item 5
    __syncthreads();
  __syncthreads();
}

__global__ void skipsShuffle(int *out) {
  if (threadIdx.x < 7)
    // MASK: exits.cu:[[@LINE+1]]:12: error: work-item 0 is in a deadlock: it waits at this warp operation for work-item 7, which waits at the barrier on line [[@LINE+2]]
    *out = __shfl_sync(0xffffffff, 1, 0);
  __syncthreads();
}
