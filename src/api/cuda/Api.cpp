#include "api/cuda/Api.h"

#include "runtime/Fork.h"
#include "support/Diagnostic.h"

#include <llvm/Support/SaveAndRestore.h>

#include <atomic>

using namespace llvm;

namespace lanewise::cuda {
namespace {

ForkSafeMutex apiMutex;
std::atomic<cudaError_t> sticky = cudaSuccess;
thread_local cudaError_t lastError = cudaSuccess;
thread_local bool inHostFunction = false;

std::vector<std::function<void()>> &resetters() {
  static std::vector<std::function<void()>> functions;
  return functions;
}

} // namespace

cudaError_t apiCallDespiteFailure(function_ref<cudaError_t()> body) {
  if (inHostFunction)
    return cudaErrorNotPermitted;
  const std::scoped_lock lock(apiMutex);
  const cudaError_t error = body();
  if (error != cudaSuccess && error != cudaErrorNotReady)
    lastError = error;
  return error;
}

cudaError_t apiCall(function_ref<cudaError_t()> body) {
  return apiCallDespiteFailure([&] { return sticky ? sticky.load() : body(); });
}

Unlocked::Unlocked() { apiMutex.unlock(); }
Unlocked::~Unlocked() { apiMutex.lock(); }

cudaError_t stickyError() { return sticky; }

void setStickyError(cudaError_t error) {
  cudaError_t none = cudaSuccess;
  sticky.compare_exchange_strong(none, error);
}

void callHostFunction(function_ref<void()> function) {
  const SaveAndRestore inside(inHostFunction, true);
  function();
}

void report(Error error) {
  std::string text;
  raw_string_ostream out(text);
  printErrors(std::move(error), out);
  std::fputs(text.c_str(), stderr);
}

OnReset::OnReset(std::function<void()> function) { resetters().push_back(std::move(function)); }

void OnReset::runAll() {
  for (const std::function<void()> &function : resetters())
    function();
  sticky = lastError = cudaSuccess;
}

extern "C" {

cudaError_t cudaPeekAtLastError() { return lastError ? lastError : stickyError(); }

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  lastError = cudaSuccess;
  return error;
}

} // extern "C"
} // namespace lanewise::cuda
