#include "polynomial.h"

#include <cstdio>
#include <cuda_runtime.h>

extern "C" int deviceCount();

int main() {
  int *values = nullptr;
  cudaMallocManaged(&values, 4 * sizeof *values);
  evaluate(values, 4);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s on %d: %d %d %d %d\n", cudaGetErrorName(status), deviceCount(), values[0],
              values[1], values[2], values[3]);
}
