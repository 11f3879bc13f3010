/* This is C as well as C++. */
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <nvToolsExt.h>
#include <nvrtc.h>

#include "expect.h"

#include <string.h>

int main(void) {
  struct cudaDeviceProp device;
  int value;
  size_t limit;
  nvtxRangePushA("queries");
  OK(cudaGetDeviceCount(&value));
  EXPECT(value == 1);
  FAILS(cudaErrorInvalidDevice, cudaGetDeviceProperties(&device, 1));
  OK(cudaGetDeviceProperties(&device, 0));
  EXPECT(device.major == 8 && device.minor == 0 && device.maxThreadsDim[2] == 64);
  EXPECT(device.sharedMemPerBlock == 49152 && device.clockRate > 0 && device.totalGlobalMem > 0);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
  EXPECT(value > 0 && value == device.multiProcessorCount);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxGridDimY, 0));
  EXPECT(value == 65535 && value == device.maxGridSize[1]);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  EXPECT(limit == 4096);
  EXPECT(cudaErrorIllegalAddress == 700);
  EXPECT(strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady") == 0);
  EXPECT(strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
  nvtxRangePop();
#ifdef OUT_OF_SCOPE
  cuInit(0);
  cudaIpcCloseMemHandle(&value);
#endif
  return 0;
}
