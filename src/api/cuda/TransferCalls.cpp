// The many spellings of a copy and of a fill.
#include "api/cuda/Memory.h"
#include "api/cuda/Transfers.h"

using namespace llvm;

namespace lanewise::cuda {
namespace {

cudaError_t copy(const cudaMemcpy3DParms &parameters,
                 std::optional<cudaStream_t> stream = std::nullopt) {
  return apiCall([&] { return submitCopy(parameters, stream); });
}

cudaError_t copy(const cudaMemcpy3DParms *parameters,
                 std::optional<cudaStream_t> stream = std::nullopt) {
  return apiCall(
      [&] { return parameters ? submitCopy(*parameters, stream) : cudaErrorInvalidValue; });
}

cudaError_t fill(const cudaPitchedPtr &to, int value, const cudaExtent &extent,
                 std::optional<cudaStream_t> stream = std::nullopt) {
  return streamCall(stream.value_or(nullptr), [&](CudaStream &found) {
    OperationRef fill;
    if (const cudaError_t error =
            makeFill({to.ptr, to.pitch, unsigned(value), 1, extent.width, extent.height}, fill,
                     extent.depth, SaturatingMultiply(to.pitch, to.ysize)))
      return error;
    const bool waits = !stream && (found.isIdle() || memoryAt(to.ptr).type != cudaMemoryTypeDevice);
    const cudaError_t error = submit(found, fill);
    return error || !waits ? error : waitFor(found.lastTask);
  });
}

} // namespace

extern "C" {

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  return copy(copyOfBytes(to, from, bytes, kind));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(copyOfBytes(to, from, bytes, kind), stream);
}

cudaError_t cudaMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t bytes) {
  const cudaError_t error = cudaSetDevice(toDevice | fromDevice);
  return error ? error : cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice,
                                size_t bytes, cudaStream_t stream) {
  const cudaError_t error = cudaSetDevice(toDevice | fromDevice);
  return error ? error : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copy(copyOfRows(to, toPitch, from, fromPitch, width, height, kind));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy(copyOfRows(to, toPitch, from, fromPitch, width, height, kind), stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *parameters) { return copy(parameters); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *parameters, cudaStream_t stream) {
  return copy(parameters, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t bytes) {
  return cudaMemset2D(to, bytes, value, bytes, 1);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return fill({to, pitch, width, height}, value, {width, height, 1});
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill({to, pitch, width, height}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill(to, value, extent);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return fill(to, value, extent, stream);
}

} // extern "C"
} // namespace lanewise::cuda
