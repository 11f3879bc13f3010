// A barrier waits for a thread that exits, and so for its stores, wherever LLVM has moved them.
// RUN: for kernel in block warp scheduled loop; do \
// RUN:   %{agree} %s --kernel $kernel --global 4 --local 4 --arg g=zeros:4 --arg out=zeros:4 \
// RUN:     --arg n=7 --print out | grep -x '7 0 7 7' || exit 1; done

__global__ void block(int *g, int *out, int n) {
  if (threadIdx.x == 1)
    g[1] = n;
  if (threadIdx.x == 1)
    return;
  __syncthreads();
  out[threadIdx.x] = g[1];
}

__global__ void warp(int *g, int *out, int n) {
  if (threadIdx.x == 1)
    g[1] = n;
  if (threadIdx.x == 1)
    return;
  __syncwarp();
  out[threadIdx.x] = g[1];
}

// Its last two calls need the scheduler of lanes.
__global__ void scheduled(int *g, int *out, int n) {
  if (threadIdx.x == 1)
    g[1] = n;
  if (threadIdx.x == 1)
    return;
  __syncwarp();
  out[threadIdx.x] = g[1];
  if (threadIdx.x == 2)
    __syncwarp();
  else
    __syncwarp();
}

__global__ void loop(int *g, int *out, int n) {
  for (int i = 0; i < n + 2; i++)
    if (++g[threadIdx.x] == n && threadIdx.x == 1)
      return;
  __syncthreads();
  out[threadIdx.x] = g[1];
}
