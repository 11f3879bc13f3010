// The source of `program`, which must never be built again. It touches each part of the interface
// between a program and the runtime.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

struct Terms {
  float scale;
  char offset;
};

__constant__ int weights[4];
__device__ int launches = 10;
__managed__ int total = 5;

__device__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

__global__ void __launch_bounds__(64) mix(Terms terms, cudaTextureObject_t texture, float *out) {
  extern __shared__ int tile[];
  const int id = threadIdx.x;
  assert(blockDim.x == 64);
  tile[id] = id * weights[id % 4];
  __syncthreads();
  atomicAdd(&total, __shfl_xor_sync(~0U, tile[63 - id], 1));
  cooperative_groups::this_grid().sync();
  if (id < 4 && blockIdx.x == 0)
    out[id] = __half2float(__float2half(tex1Dfetch<float>(texture, id))) * terms.scale +
              terms.offset + factorial(id + 1) + floorf(expf(id));
  if (id == 0 && blockIdx.x == 0)
    printf("launch %d of %d\n", ++launches, total);
}

int main() {
  const int given[4] = {1, 2, 3, 4};
  const float texels[4] = {0.5f, 1.5f, 2.5f, 3.5f};
  float *linear, *out, results[4];
  cudaMalloc(&linear, sizeof texels);
  cudaMalloc(&out, sizeof results);
  cudaMemcpy(linear, texels, sizeof texels, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(weights, given, sizeof given);

  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = linear;
  resource.res.linear.desc = cudaCreateChannelDesc<float>();
  resource.res.linear.sizeInBytes = sizeof texels;
  const cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);

  Terms terms = {2, 100};
  void *arguments[] = {&terms, &texture, &out};
  cudaLaunchCooperativeKernel((void *)mix, 2, 64, arguments, 64 * sizeof(int));
  cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("%g %g %g %g, %d, %d.%d, %d\n", results[0], results[1], results[2], results[3], total,
         device.major, device.minor, device.warpSize);
  fflush(stdout);

  mix<<<1, 32, 256>>>(terms, texture, out);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
