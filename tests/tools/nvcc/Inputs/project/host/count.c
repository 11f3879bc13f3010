#include <cuda_runtime_api.h>

int deviceCount(void) {
  int count = 0;
  cudaGetDeviceCount(&count);
  return count;
}
