// The device's properties, which programs read either all at once or as single attributes.
#include "api/cuda/Device.h"
#include "ir/KernelIR.h"
#include "runtime/Resources.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Host.h>

#include <cstring>

using namespace llvm;

namespace lanewise::cuda {
namespace {

struct Property {
  cudaDeviceAttr attribute;
  /// Of the field in `cudaDeviceProp`.
  size_t offset, bytes;
  uint64_t value;
};

// The clock rates, the bus and the cache are nominal: programs divide by them. Whatever has no
// entry is 0.
#define ENTRY(attribute, field, value)                                                             \
  {cudaDevAttr##attribute, offsetof(cudaDeviceProp, field), sizeof cudaDeviceProp::field, value}
const Property properties[] = {
    ENTRY(ComputeCapabilityMajor, major, 8),
    ENTRY(WarpSize, warpSize, warpSize),
    ENTRY(MaxThreadsPerBlock, maxThreadsPerBlock, largestBlock),
    ENTRY(MaxBlockDimX, maxThreadsDim[0], largestBlockSides.x),
    ENTRY(MaxBlockDimY, maxThreadsDim[1], largestBlockSides.y),
    ENTRY(MaxBlockDimZ, maxThreadsDim[2], largestBlockSides.z),
    ENTRY(MaxGridDimX, maxGridSize[0], largestGrid.x),
    ENTRY(MaxGridDimY, maxGridSize[1], largestGrid.y),
    ENTRY(MaxGridDimZ, maxGridSize[2], largestGrid.z),
    ENTRY(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, threadsPerMultiprocessor),
    ENTRY(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, blocksPerMultiprocessor),
    ENTRY(MaxRegistersPerBlock, regsPerBlock, registersPerThread *threadsPerMultiprocessor),
    ENTRY(MaxRegistersPerMultiprocessor, regsPerMultiprocessor,
          registersPerThread *threadsPerMultiprocessor),
    ENTRY(MaxSharedMemoryPerBlock, sharedMemPerBlock, sharedBytesPerBlock),
    ENTRY(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, sharedBytesWithOptIn),
    ENTRY(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor,
          sharedBytesPerMultiprocessor),
    ENTRY(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, reservedSharedBytes),
    ENTRY(TotalConstantMemory, totalConstMem, 64 << 10),
    ENTRY(MaxPitch, memPitch, largestPitch),

    ENTRY(ClockRate, clockRate, 1'000'000),
    ENTRY(MemoryClockRate, memoryClockRate, 1'600'000),
    ENTRY(GlobalMemoryBusWidth, memoryBusWidth, 128),
    ENTRY(L2CacheSize, l2CacheSize, 4 << 20),
    ENTRY(MaxPersistingL2CacheSize, persistingL2CacheMaxSize, 3 << 20),
    ENTRY(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize, 128 << 20),
    ENTRY(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio, 2),
    ENTRY(AsyncEngineCount, asyncEngineCount, 2),

    ENTRY(GpuOverlap, deviceOverlap, true),
    ENTRY(ConcurrentKernels, concurrentKernels, true),
    ENTRY(CanMapHostMemory, canMapHostMemory, true),
    ENTRY(UnifiedAddressing, unifiedAddressing, true),
    ENTRY(StreamPrioritiesSupported, streamPrioritiesSupported, true),
    ENTRY(GlobalL1CacheSupported, globalL1CacheSupported, true),
    ENTRY(LocalL1CacheSupported, localL1CacheSupported, true),
    ENTRY(ManagedMemory, managedMemory, true),
    ENTRY(ConcurrentManagedAccess, concurrentManagedAccess, true),
    ENTRY(DirectManagedMemAccessFromHost, directManagedMemAccessFromHost, true),
    ENTRY(HostNativeAtomicSupported, hostNativeAtomicSupported, true),
    ENTRY(PageableMemoryAccess, pageableMemoryAccess, true),
    ENTRY(PageableMemoryAccessUsesHostPageTables, pageableMemoryAccessUsesHostPageTables, true),
    ENTRY(HostRegisterSupported, hostRegisterSupported, true),
    ENTRY(HostRegisterReadOnlySupported, hostRegisterReadOnlySupported, true),
    ENTRY(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, true),
    ENTRY(ComputePreemptionSupported, computePreemptionSupported, true),
    ENTRY(CooperativeLaunch, cooperativeLaunch, true),
    ENTRY(MemoryPoolsSupported, memoryPoolsSupported, true),

    ENTRY(TextureAlignment, textureAlignment, memoryAlignment),
    ENTRY(TexturePitchAlignment, texturePitchAlignment, texturePitchAlignment),
    ENTRY(SurfaceAlignment, surfaceAlignment, memoryAlignment),
    ENTRY(MaxTexture1DWidth, maxTexture1D, 131072),
    ENTRY(MaxTexture1DMipmappedWidth, maxTexture1DMipmap, 32768),
    ENTRY(MaxTexture1DLinearWidth, maxTexture1DLinear, largestLinearTexture),
    ENTRY(MaxTexture1DLayeredWidth, maxTexture1DLayered[0], 32768),
    ENTRY(MaxTexture1DLayeredLayers, maxTexture1DLayered[1], 2048),
    ENTRY(MaxTexture2DWidth, maxTexture2D[0], 131072),
    ENTRY(MaxTexture2DHeight, maxTexture2D[1], 65536),
    ENTRY(MaxTexture2DMipmappedWidth, maxTexture2DMipmap[0], 32768),
    ENTRY(MaxTexture2DMipmappedHeight, maxTexture2DMipmap[1], 32768),
    ENTRY(MaxTexture2DLinearWidth, maxTexture2DLinear[0], 131072),
    ENTRY(MaxTexture2DLinearHeight, maxTexture2DLinear[1], 65000),
    ENTRY(MaxTexture2DLinearPitch, maxTexture2DLinear[2], (2 << 20) - texturePitchAlignment),
    ENTRY(MaxTexture2DGatherWidth, maxTexture2DGather[0], 32768),
    ENTRY(MaxTexture2DGatherHeight, maxTexture2DGather[1], 32768),
    ENTRY(MaxTexture2DLayeredWidth, maxTexture2DLayered[0], 32768),
    ENTRY(MaxTexture2DLayeredHeight, maxTexture2DLayered[1], 32768),
    ENTRY(MaxTexture2DLayeredLayers, maxTexture2DLayered[2], 2048),
    ENTRY(MaxTexture3DWidth, maxTexture3D[0], 16384),
    ENTRY(MaxTexture3DHeight, maxTexture3D[1], 16384),
    ENTRY(MaxTexture3DDepth, maxTexture3D[2], 16384),
    ENTRY(MaxTexture3DWidthAlt, maxTexture3DAlt[0], 16384),
    ENTRY(MaxTexture3DHeightAlt, maxTexture3DAlt[1], 16384),
    ENTRY(MaxTexture3DDepthAlt, maxTexture3DAlt[2], 16384),
    ENTRY(MaxTextureCubemapWidth, maxTextureCubemap, 32768),
    ENTRY(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0], 32768),
    ENTRY(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1], 2046),
    ENTRY(MaxSurface1DWidth, maxSurface1D, 32768),
    ENTRY(MaxSurface1DLayeredWidth, maxSurface1DLayered[0], 32768),
    ENTRY(MaxSurface1DLayeredLayers, maxSurface1DLayered[1], 2048),
    ENTRY(MaxSurface2DWidth, maxSurface2D[0], 131072),
    ENTRY(MaxSurface2DHeight, maxSurface2D[1], 65536),
    ENTRY(MaxSurface2DLayeredWidth, maxSurface2DLayered[0], 32768),
    ENTRY(MaxSurface2DLayeredHeight, maxSurface2DLayered[1], 32768),
    ENTRY(MaxSurface2DLayeredLayers, maxSurface2DLayered[2], 2048),
    ENTRY(MaxSurface3DWidth, maxSurface3D[0], 16384),
    ENTRY(MaxSurface3DHeight, maxSurface3D[1], 16384),
    ENTRY(MaxSurface3DDepth, maxSurface3D[2], 16384),
    ENTRY(MaxSurfaceCubemapWidth, maxSurfaceCubemap, 32768),
    ENTRY(MaxSurfaceCubemapLayeredWidth, maxSurfaceCubemapLayered[0], 32768),
    ENTRY(MaxSurfaceCubemapLayeredLayers, maxSurfaceCubemapLayered[1], 2046),
};
#undef ENTRY

cudaDeviceProp describeDevice() {
  cudaDeviceProp device = {};
  static_assert(endianness::native == endianness::little);
  for (const Property &property : properties)
    std::memcpy(reinterpret_cast<char *>(&device) + property.offset, &property.value,
                property.bytes);
  const std::string name = formatv("lanewise CPU ({0})", sys::getHostCPUName());
  name.copy(device.name, sizeof device.name - 1);
  name.copy(device.uuid.bytes, sizeof device.uuid.bytes);
  device.totalGlobalMem = usableMemory();
  device.multiProcessorCount = int(usableCores());
  return device;
}

} // namespace

const cudaDeviceProp &deviceProperties() {
  static const cudaDeviceProp device = describeDevice();
  return device;
}

extern "C" {

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *all, int device) {
  return deviceCall(device, [&] { return answer(all, deviceProperties()); });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  return deviceCall(device, [&] {
    if (attribute < cudaDevAttrMaxThreadsPerBlock || attribute > cudaDevAttrIpcEventSupport)
      return cudaErrorInvalidValue;
    if (attribute == cudaDevAttrMultiProcessorCount)
      return answer(value, int(usableCores()));
    const Property *found = std::ranges::find(properties, attribute, &Property::attribute);
    return answer(value, found == std::end(properties) ? 0 : int(found->value));
  });
}

} // extern "C"
} // namespace lanewise::cuda
