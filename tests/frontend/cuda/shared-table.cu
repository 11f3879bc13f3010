// An array may be initialized with addresses in shared memory, which differ from block to block.
// RUN: %{agree} %s --global 4 --local 2 --arg out=zeros:4 --arg first=1 --print out | grep -x '1 0 3 2'

__global__ void k(int *out, int first) {
  __shared__ int a[2], b[2];
  int *both[] = {a, b};
  int *const fixed[] = {b, a};
  const int me = threadIdx.x, id = 2 * blockIdx.x + me;
  both[first][me] = id;
  __syncthreads();
  out[id] = fixed[1 - first][1 - me];
}
