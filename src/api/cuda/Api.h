// What every entry point of the CUDA runtime shares: one lock, and the handling of errors.
//
// The lock guards all state of this folder unless a comment says otherwise. A call gives it up
// while it waits or compiles, and the tasks of streams never take it.
#pragma once

#include <cuda_runtime_api.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

namespace lanewise::cuda {

/// Runs the body of an entry point under the lock, and keeps its failure for `cudaGetLastError`.
/// Returns the sticky error instead if there is one. The body must not call an entry point.
cudaError_t apiCall(llvm::function_ref<cudaError_t()> body);
/// For the calls that still work after a kernel has failed.
cudaError_t apiCallDespiteFailure(llvm::function_ref<cudaError_t()> body);

/// Gives up the lock for a while. Another thread may destroy any object that is not owned.
class Unlocked {
public:
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked &) = delete;
  Unlocked &operator=(const Unlocked &) = delete;
};

/// The failure of a kernel, which every call returns until the device is reset. Thread-safe.
cudaError_t stickyError();
void setStickyError(cudaError_t error);

/// Calls a function of the program from a stream. It may make no call of the API.
void callHostFunction(llvm::function_ref<void()> function);

/// Prints what an error code cannot say.
void report(llvm::Error error);

/// As a global variable, this has `cudaDeviceReset` call the function once all work has ended.
struct OnReset {
  explicit OnReset(std::function<void()> function);
  /// Also clears the sticky error.
  static void runAll();
};

/// Stores to an output parameter that the caller must pass.
template <class T> cudaError_t answer(T *place, const std::type_identity_t<T> &value) {
  if (!place)
    return cudaErrorInvalidValue;
  *place = value;
  return cudaSuccess;
}

/// Stores to an optional one.
template <class T> void give(T *place, const std::type_identity_t<T> &value) {
  if (place)
    *place = value;
}

} // namespace lanewise::cuda
