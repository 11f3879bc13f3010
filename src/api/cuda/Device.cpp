#include "api/cuda/Device.h"

#include "api/cuda/Capture.h"

#include <array>

namespace lanewise::cuda {
namespace {

/// A program can read back what it has set. None of this changes how a CPU runs a kernel.
struct Settings {
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  /// By `cudaLimit`.
  std::array<size_t, 7> limits = {1 << 10, 1 << 20, 8 << 20, 2, 2048, 64, 0};
} settings;

const OnReset resetSettings([] { settings = {}; });

cudaError_t succeed() { return cudaSuccess; }

/// The only device is not its own peer.
cudaError_t noSuchPeer() {
  return apiCall([] { return cudaErrorInvalidDevice; });
}

} // namespace

extern "C" {

cudaError_t cudaRuntimeGetVersion(int *version) {
  return apiCallDespiteFailure([&] { return answer(version, CUDART_VERSION); });
}

/// A driver may be newer than the runtime. Programs ask it before they use conditional nodes, the
/// last kinds of which came with CUDA 12.8.
cudaError_t cudaDriverGetVersion(int *version) {
  return apiCallDespiteFailure([&] { return answer(version, 12080); });
}

cudaError_t cudaGetDeviceCount(int *count) {
  return apiCallDespiteFailure([&] { return answer(count, 1); });
}

cudaError_t cudaGetDevice(int *device) {
  return apiCallDespiteFailure([&] { return answer(device, 0); });
}

cudaError_t cudaSetDevice(int device) { return deviceCall(device, succeed); }

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  const cudaError_t error = cudaSetDevice(device);
  return error || flags == 0 ? error : cudaSetDeviceFlags(deviceFlags);
}

cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
  return cudaGetDevice(wanted ? device : nullptr);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
  return deviceCall(device, [&] {
    if (!text || size <= 0)
      return cudaErrorInvalidValue;
    const cudaDeviceProp &own = deviceProperties();
    std::snprintf(text, size, "%04x:%02x:%02x.0", own.pciDomainID, own.pciBusID, own.pciDeviceID);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  // Even after a failure, the program may free what a callback uses once this returns.
  return apiCallDespiteFailure(finishAllStreams);
}

cudaError_t cudaDeviceReset() {
  return apiCallDespiteFailure([] {
    finishAllStreams();
    for (const std::shared_ptr<CudaStream> &stream : allStreams())
      abandonCapture(*stream);
    OnReset::runAll();
    return cudaSuccess;
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return apiCall([&] {
    return flags > cudaDeviceMask ? cudaErrorInvalidValue
                                  : answer(&settings.flags, flags | cudaDeviceMapHost);
  });
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  return apiCall([&] { return answer(flags, settings.flags); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return apiCall([&] {
    return limit < settings.limits.size() ? answer(&settings.limits[limit], value)
                                          : cudaErrorUnsupportedLimit;
  });
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  return apiCall([&] {
    return limit < settings.limits.size() ? answer(value, settings.limits[limit])
                                          : cudaErrorUnsupportedLimit;
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return apiCall([&] { return answer(&settings.cache, preference); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference) {
  return apiCall([&] { return answer(preference, settings.cache); });
}

/// As on every recent GPU, the size of the banks is fixed.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) { return apiCall(succeed); }

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *banks) {
  return apiCall([&] { return answer(banks, cudaSharedMemBankSizeFourByte); });
}

/// No line of a CPU's cache persists.
cudaError_t cudaCtxResetPersistingL2Cache() { return apiCall(succeed); }

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  return deviceCall(device | peer, [&] { return answer(can, 0); });
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { return noSuchPeer(); }
cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) { return noSuchPeer(); }
cudaError_t cudaDeviceGetP2PAttribute(int * /*value*/, cudaDeviceP2PAttr /*attribute*/,
                                      int /*from*/, int /*to*/) {
  return noSuchPeer();
}

/// These only address a profiler that has attached itself.
cudaError_t cudaProfilerStart() { return apiCall(succeed); }
cudaError_t cudaProfilerStop() { return apiCall(succeed); }

} // extern "C"
} // namespace lanewise::cuda
