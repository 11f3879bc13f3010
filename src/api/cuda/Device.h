// The limits of the one device, which are those of compute capability 8.0.
#pragma once

#include "api/cuda/Api.h"

namespace lanewise::cuda {

constexpr dim3 largestBlockSides = {1024, 1024, 64}, largestGrid = {INT32_MAX, 65535, 65535};
constexpr int threadsPerMultiprocessor = 2048, blocksPerMultiprocessor = 32;
/// With this many for each thread, registers never limit the occupancy.
constexpr int registersPerThread = 32;

constexpr size_t sharedBytesPerBlock = 48 << 10, sharedBytesWithOptIn = 163 << 10;
/// Each block counts with `reservedSharedBytes` more than it uses.
constexpr size_t sharedBytesPerMultiprocessor = 164 << 10, reservedSharedBytes = 1 << 10;

constexpr size_t largestPitch = INT32_MAX;
/// Of every allocation and every row of pitched memory.
constexpr size_t memoryAlignment = 512;
constexpr size_t texturePitchAlignment = 32;
constexpr int largestLinearTexture = 1 << 28;

const cudaDeviceProp &deviceProperties();

/// The whole of an entry point that names a device.
inline cudaError_t deviceCall(int device, llvm::function_ref<cudaError_t()> body) {
  return apiCallDespiteFailure([&] { return device == 0 ? body() : cudaErrorInvalidDevice; });
}

} // namespace lanewise::cuda
