#include "api/cuda/Occupancy.h"

#include "api/cuda/Device.h"

using namespace llvm;

namespace lanewise::cuda {
namespace {

/// Shared memory is given out in units of this size.
constexpr size_t sharedUnit = 128;

} // namespace

int residentBlocks(const Kernel &kernel, uint64_t threads, size_t dynamicSharedBytes) {
  if (threads == 0 || threads > *kernel.signature.largestGroup ||
      dynamicSharedBytes > kernel.dynamicSharedLimit)
    return 0;
  const size_t shared =
      alignTo(kernel.staticSharedBytes + dynamicSharedBytes + reservedSharedBytes, sharedUnit);
  return int(std::min<uint64_t>({blocksPerMultiprocessor,
                                 threadsPerMultiprocessor / alignTo(threads, warpSize),
                                 sharedBytesPerMultiprocessor / shared}));
}

extern "C" {

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned flags) {
  return kernelCall(kernel, [&](const Kernel &found) {
    if (threads <= 0 || flags > cudaOccupancyDisableCachingOverride)
      return cudaErrorInvalidValue;
    return answer(blocks, residentBlocks(found, threads, sharedBytes));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                sharedBytes, cudaOccupancyDefault);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes, const void *kernel,
                                                      int blocks, int threads) {
  return kernelCall(kernel, [&](const Kernel &found) {
    if (blocks <= 0 || threads <= 0 || blocks > residentBlocks(found, threads, 0))
      return cudaErrorInvalidValue;
    const size_t share = alignDown(sharedBytesPerMultiprocessor / blocks, sharedUnit);
    return answer(sharedBytes, std::min(share - reservedSharedBytes - found.staticSharedBytes,
                                        found.dynamicSharedLimit));
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
  return kernelCall(kernel, [&](const Kernel &found) {
    cudaFuncAttributes all = {};
    all.sharedSizeBytes = found.staticSharedBytes;
    all.localSizeBytes = found.privateBytes;
    all.maxThreadsPerBlock = int(*found.signature.largestGroup);
    all.numRegs = registersPerThread;
    all.ptxVersion = all.binaryVersion = found.architecture;
    all.maxDynamicSharedSizeBytes = int(found.dynamicSharedLimit);
    all.preferredShmemCarveout = found.sharedCarveout;
    return answer(attributes, all);
  });
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
  return kernelCall(kernel, [&](Kernel &found) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
        found.staticSharedBytes + value <= sharedBytesWithOptIn)
      found.dynamicSharedLimit = value;
    else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
             value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared)
      found.sharedCarveout = value;
    else
      return cudaErrorInvalidValue;
    return cudaSuccess;
  });
}

/// These two are preferences, which a device with a fixed cache and fixed banks does not heed.
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache /*preference*/) {
  return kernelCall(kernel, [](const Kernel &) { return cudaSuccess; });
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig /*banks*/) {
  return kernelCall(kernel, [](const Kernel &) { return cudaSuccess; });
}

} // extern "C"
} // namespace lanewise::cuda
