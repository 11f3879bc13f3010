// Waiting for a stream, its attributes, and its host functions.
#include "api/cuda/StreamCalls.h"

#include "api/cuda/Capture.h"
#include "runtime/Allocations.h"
#include "runtime/Scheduler.h"

namespace lanewise::cuda {
namespace {

struct Callback final : Operation {
  Callback(cudaStream_t stream, cudaStreamCallback_t function, void *data)
      : stream(stream), function(function), data(data) {}

  cudaError_t perform() const override {
    callHostFunction([&] { function(stream, stickyError(), data); });
    return cudaSuccess;
  }
  bool outlivesFailure() const override { return true; }

  cudaStream_t stream;
  cudaStreamCallback_t function;
  void *data;
};

} // namespace

cudaError_t HostCall::perform() const {
  callHostFunction([&] { function(data); });
  // Our cuBLAS writes to device memory from such a function.
  allocations::markAllSet();
  return cudaSuccess;
}

extern "C" {

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return streamCall(stream, finish); }

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return streamCall(stream, [](CudaStream &found) {
    if (const cudaError_t error = refuseIfCapturing(found))
      return error;
    if (found.isIdle())
      return stickyError();
    Scheduler::get().flush();
    return cudaErrorNotReady;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  return streamCall(stream, [&](CudaStream &found) { return answer(flags, found.flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  return streamCall(stream, [&](CudaStream &found) { return answer(priority, found.priority); });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  return streamCall(stream, [&](CudaStream &found) { return answer(id, found.id); });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value) {
  return streamCall(stream, [&](CudaStream &found) {
    if (value && attribute == cudaStreamAttributeAccessPolicyWindow)
      found.accessPolicy = value->accessPolicyWindow;
    else if (value && attribute == cudaStreamAttributeSynchronizationPolicy)
      found.syncPolicy = value->syncPolicy;
    else if (value && attribute == cudaStreamAttributePriority)
      found.setPriority(value->priority);
    else
      return cudaErrorInvalidValue;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value) {
  return streamCall(stream, [&](CudaStream &found) {
    switch (attribute) {
    case cudaStreamAttributeAccessPolicyWindow:
      return answer(value, {.accessPolicyWindow = found.accessPolicy});
    case cudaStreamAttributeSynchronizationPolicy:
      return answer(value, {.syncPolicy = found.syncPolicy});
    case cudaStreamAttributePriority:
      return answer(value, {.priority = found.priority});
    default:
      return cudaErrorInvalidValue;
    }
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  return apiCall([&] {
    return function ? submit(stream, std::make_shared<HostCall>(function, data))
                    : cudaErrorInvalidValue;
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
  return streamCall(stream, [&](CudaStream &found) {
    if (!callback || flags != 0)
      return cudaErrorInvalidValue;
    const cudaError_t error = refuseIfCapturing(found);
    return error ? error : submit(found, std::make_shared<Callback>(stream, callback, data));
  });
}

} // extern "C"
} // namespace lanewise::cuda
