// Transposes a matrix in three ways. `lanewise profile` shows what each of them costs.

__global__ void naive(const float *in, float *out, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}

template <int padding> __global__ void tiled(const float *in, float *out, int n) {
  __shared__ float tile[32][32 + padding];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * 32, top = blockIdx.y * 32;
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = tile[x][y];
}

int main() {
  const int n = 256;
  float *in, *out;
  cudaMallocManaged(&in, n * n * sizeof(float));
  cudaMallocManaged(&out, n * n * sizeof(float));
  for (int i = 0; i < n * n; i++)
    in[i] = i;
  const dim3 grid(n / 32, n / 32), block(32, 32);
  naive<<<grid, block>>>(in, out, n);
  tiled<0><<<grid, block>>>(out, in, n);
  tiled<1><<<grid, block>>>(in, out, n);
  cudaDeviceSynchronize();
  return out[1] == n ? 0 : 1;
}
