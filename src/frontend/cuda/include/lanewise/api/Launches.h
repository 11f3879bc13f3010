// Launching kernels, their attributes, and occupancy.
#pragma once

#include "Devices.h"
#include "Streams.h"

#define cudaOccupancyDefault 0
#define cudaOccupancyDisableCachingOverride 1

enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1,
  cudaSharedmemCarveoutMaxShared = 100
};
struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA,
      maxDynamicSharedSizeBytes, preferredShmemCarveout;
  int reserved[22];
};

typedef struct cudaLaunchAttribute_st {
  cudaLaunchAttributeID id;
  cudaLaunchAttributeValue val;
} cudaLaunchAttribute;
typedef struct cudaLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute *attrs;
  unsigned numAttrs;
} cudaLaunchConfig_t;

__LW_BEGIN_C
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t sharedBytes, cudaStream_t stream);
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t sharedBytes, cudaStream_t stream);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *configuration, const void *kernel,
                                void **arguments);

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache preference);
cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig banks);

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t sharedBytes);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned flags);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes, const void *kernel,
                                                      int blocks, int threads);

// Clang turns `<<<...>>>` into a call of this.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes __LW_DEFAULT(0),
                                     cudaStream_t stream __LW_DEFAULT(0));
#ifdef __CUDA__
// It looks this up instead if it is told no toolkit version, as when only device code is compiled.
cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t sharedBytes = 0,
                              cudaStream_t stream = 0);
#endif
__LW_END_C

#ifdef __cplusplus
extern "C++" {
template <class T>
cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void *)kernel, grid, block, arguments, sharedBytes, stream);
}
template <class T>
cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, sharedBytes,
                                       stream);
}
// A call converts the operands to the types of the kernel's parameters.
template <class... Parameters>
cudaError_t __lwLaunchWith(const cudaLaunchConfig_t *configuration, const void *kernel,
                           Parameters... arguments) {
  void *addresses[] = {(void *)__builtin_addressof(arguments)..., nullptr};
  return ::cudaLaunchKernelExC(configuration, kernel, addresses);
}
template <class... Parameters, class... Operands>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *configuration,
                               void (*kernel)(Parameters...), Operands &&...operands) {
  return __lwLaunchWith<Parameters...>(configuration, (const void *)kernel,
                                       static_cast<Operands &&>(operands)...);
}

template <class T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void *)kernel);
}
template <class T>
cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
template <class T> cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache preference) {
  return ::cudaFuncSetCacheConfig((const void *)kernel, preference);
}
template <class T> cudaError_t cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig banks) {
  return ::cudaFuncSetSharedMemConfig((const void *)kernel, banks);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads,
                                                          size_t sharedBytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads,
                                                         sharedBytes);
}
template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                  threads, sharedBytes, flags);
}
template <class T>
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes, T *kernel, int blocks,
                                                      int threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(sharedBytes, (const void *)kernel, blocks,
                                                     threads);
}

// Finds the largest block that keeps the most threads resident, and the grid that fills the device.
template <class SharedBytesFor, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T kernel,
                                                           SharedBytesFor sharedBytesFor,
                                                           int limit = 0) {
  cudaFuncAttributes attributes;
  int multiprocessors = 0;
  if (!grid || !block || limit < 0)
    return cudaErrorInvalidValue;
  if (cudaError_t error = ::cudaFuncGetAttributes(&attributes, (const void *)kernel))
    return error;
  if (cudaError_t error =
          cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0))
    return error;
  if (limit == 0 || limit > attributes.maxThreadsPerBlock)
    limit = attributes.maxThreadsPerBlock;
  *grid = *block = 0;
  for (int threads = limit, blocks = 0; threads > 0; threads = (threads - 1) / 32 * 32) {
    if (cudaError_t error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, kernel, threads, sharedBytesFor(threads)))
      return error;
    if (blocks * multiprocessors * threads > *grid * *block) {
      *grid = blocks * multiprocessors;
      *block = threads;
    }
  }
  return cudaSuccess;
}
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T kernel,
                                               size_t sharedBytes = 0, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      grid, block, kernel, [=](int) { return sharedBytes; }, limit);
}
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, T kernel,
                                                        size_t sharedBytes = 0, int limit = 0,
                                                        unsigned /*flags*/ = 0) {
  return cudaOccupancyMaxPotentialBlockSize(grid, block, kernel, sharedBytes, limit);
}
}
#endif
