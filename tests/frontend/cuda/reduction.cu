// An ordinary file, with host code, sums with shuffles. Lavapipe's subgroups have 8 lanes.
// RUN: %S/Inputs/agree.sh %s --global 384 --local 128 --arg in=iota:1000 --arg out=zeros:1 \
// RUN:   --arg n=1000 --print out | grep -x 499500

// A module for any device has no subgroup operation. By default, it asks for subgroups of 32.
// RUN: lanewise compile %s --target vulkan -S -o %t.spvasm
// RUN: grep OpGroupNonUniformShuffle %t.spvasm && grep '"requiredSubgroupSize": 32' %t.*json
#include <cuda_runtime.h>
#include <stdio.h>
#include <vector>

template <class T> __inline__ __device__ T warpSum(T value) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__global__ void sum(const float *__restrict__ in, float *out, int n) {
  __shared__ float ofWarp[32];
  float value = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    value += in[i];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  value = warpSum(value);
  if (lane == 0)
    ofWarp[warp] = value;
  __syncthreads();
  if (warp == 0) {
    value = warpSum(lane < blockDim.x / warpSize ? ofWarp[lane] : 0);
    if (lane == 0)
      atomicAdd(out, value);
  }
}

int main() {
  std::vector<float> values(1000, 1);
  float *in, *out;
  cudaMalloc(&in, 4000);
  cudaMallocManaged((void **)&out, 4);
  cudaMemcpy(in, values.data(), 4000, cudaMemcpyHostToDevice);
  dim3 blockDim(128);
  sum<<<3, blockDim>>>(in, out, 1000);
  if (cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess)
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
}
