// `_sync` operations meet by their mask. Each kernel counts the threads that get the right value.
// DEFINE: %{run} = %S/Inputs/threads.sh %s
// RUN: %{run} bothArms 96 48 '96 96 0 0'
// RUN: %{run} iterations 64 64 '64 64 64 0'
// RUN: %{run} tiles 64 64 '64 60 0 0'

// RUN: not lanewise compile %s --target amdgcn --kernel bothArms -o %t 2>&1 | FileCheck %s --check-prefix=GPU
// RUN: %{refused} lanewise run %s --kernel bothArms --global 32 --arg out=zeros:2 --on vulkan | FileCheck %s --check-prefix=GPU

// DEFINE: %{stuck} = %{refused} lanewise run %s --kernel stuck --global 64 --local 32 --arg out=zeros:1
// RUN: %{stuck} | FileCheck %s --check-prefix=CPU
// RUN: %{stuck} --on interp | FileCheck %s --check-prefix=INTERP
constexpr unsigned full = ~0U;

__global__ void bothArms(int *out) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  int got;
  if (t % 16 < 8)
    // GPU: warp-meetings.cu:[[@LINE+1]]:11: error: this warp operation waits for threads in another branch (line [[@LINE+3]])
    got = __shfl_xor_sync(full, t + 1000, 8) - 2000;
  else
    got = __shfl_xor_sync(full, t + 2000, 8) - 1000;
  atomicAdd(out, got == (t ^ 8));
  if (t & 1) {
    s[t] = t;
    __syncwarp();
    got = s[t - 1];
  } else {
    s[t] = t;
    __syncwarp();
    got = s[t + 1];
  }
  atomicAdd(out + 1, got == (t ^ 1));
}

__global__ void iterations(int *out) {
  const int t = threadIdx.x;
  long long got = 0;
  for (int i = 0; i < 4; ++i)
    if (i == (t + out[9]) % 4)
      got = __shfl_xor_sync(full, (1LL << 40) + i, 1);
  atomicAdd(out, got == (1LL << 40) + (t ^ 1) % 4);
  int i = 0, votes = 0;
  for (; i < t % 3; ++i)
    votes += __popc(__ballot_sync(full, true));
  for (; i < 3; ++i)
    votes += __popc(__ballot_sync(full, true));
  atomicAdd(out + 1, votes == 96);
  if (t & 4)
    got = __reduce_add_sync(full, 1);
  if (!(t & 4))
    got = __reduce_add_sync(full, 2);
  atomicAdd(out + 2, got == 48);
}

// Each tile meets by itself, and without the threads that have exited.
__global__ void tiles(int *out) {
  const int t = threadIdx.x;
  const unsigned tile = 0xffU << (t & 24);
  unsigned got;
  if (t % 3 == 0)
    got = __ballot_sync(tile, t & 1);
  else
    got = __ballot_sync(tile, t & 1 && out[9] == 0);
  atomicAdd(out, got == (tile & 0xaaaaaaaa));
  if (t >= 60)
    return;
  if (t & 2)
    got = __match_any_sync(tile, t & 1);
  else
    got = __match_any_sync(tile, t % 2);
  atomicAdd(out + 1, __popc(got) == (t < 56 ? 4 : 2));
}

// CPU: error: deadlock in 'stuck': each thread of block [{{[01]}},0,0] that has not exited waits for another one
__global__ void stuck(int *out) {
  if (threadIdx.x < 16)
    // INTERP: warp-meetings.cu:[[@LINE+1]]:5: error: work-item 0 is in a deadlock: it waits at this warp operation for work-item 16, which waits at the barrier on line [[@LINE+3]]
    __syncwarp();
  else
    __syncthreads();
  *out = 1;
}
