#include "api/cublas/Call.h"

#include <memory>

namespace lanewise::cublas {
namespace {

using Work = std::function<void()>;

void runOnce(void *work) { (*std::unique_ptr<Work>(static_cast<Work *>(work)))(); }
void runAgain(void *work) { (*static_cast<Work *>(work))(); }

} // namespace

cublasStatus_t check(cublasHandle_t handle, bool isValid) {
  return !handle   ? CUBLAS_STATUS_NOT_INITIALIZED
         : isValid ? CUBLAS_STATUS_SUCCESS
                   : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t enqueue(cublasContext &context, Work work) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(context.stream, &capture) != cudaSuccess)
    return CUBLAS_STATUS_EXECUTION_FAILED;
  // A graph may run the work any number of times, and nothing tells us when it no longer can.
  const cudaHostFn_t function = capture == cudaStreamCaptureStatusNone ? runOnce : runAgain;
  auto *kept = new Work(std::move(work));
  if (cudaLaunchHostFunc(context.stream, function, kept) == cudaSuccess)
    return CUBLAS_STATUS_SUCCESS;
  delete kept;
  return CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t enqueueResult(cublasContext &context, Work work) {
  const cublasStatus_t status = enqueue(context, std::move(work));
  if (status || context.pointerMode == CUBLAS_POINTER_MODE_DEVICE)
    return status;
  return cudaStreamSynchronize(context.stream) ? CUBLAS_STATUS_EXECUTION_FAILED : status;
}

} // namespace lanewise::cublas
