// A barrier waits for the stores of a thread that exits. On a GPU such a kernel runs in rounds, which
// have a variable `group.waits`. LLVM would else mark the load as one that no store can precede.
// RUN: for kernel in threaded warp inverted; do \
// RUN:   lanewise compile %s --kernel $kernel --target amdgcn --emit-llvm -o %t.ll && \
// RUN:   not grep 'load.*noclobber' %t.ll && \
// RUN:   lanewise run %t.ll --on interp --global 4 --local 4 --arg g=zeros:4 --arg out=zeros:4 \
// RUN:     --arg n=7 --print out | paste -sd ' ' | grep -x '7 0 7 7' && \
// RUN:   lanewise compile %s --kernel $kernel --target vulkan -S -o - | grep group.waits || exit 1; done
// RUN: lanewise compile %s --kernel promoted --target amdgcn --emit-llvm -o - | grep group.waits
// RUN: lanewise compile %s --kernel guarded --target amdgcn --emit-llvm -o - | not grep group.waits

__global__ void threaded(int *g, int *out, int n) {
  int t = threadIdx.x;
  if (t > 0 && t < 2)
    g[1] = n;
  if (t == 1)
    return;
  __syncthreads();
  out[t] = g[1];
}

__global__ void warp(int *g, int *out, int n) {
  if (threadIdx.x == 1)
    g[1] = n;
  if (threadIdx.x == 1)
    return;
  __syncwarp();
  out[threadIdx.x] = g[1];
}

__global__ void inverted(int *g, int *out, int n) {
  if (threadIdx.x != 1) {
    __syncwarp();
    out[threadIdx.x] = g[1];
    return;
  }
  g[1] = n;
}

__global__ void promoted(int *g, int *out, int n) {
  for (int i = 0; i < n + 2; i++)
    if (++g[threadIdx.x] == n && threadIdx.x == 1)
      return;
  __syncthreads();
  out[threadIdx.x] = g[1];
}

// The usual guard has no store that could be late.
__global__ void guarded(int *g, int *out, int n) {
  g[threadIdx.x] = n;
  if (threadIdx.x >= n)
    return;
  __syncthreads();
  __syncwarp();
  out[threadIdx.x] = g[1];
}
