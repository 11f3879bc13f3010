// The kernels and variables that a program's host code has registered.
#pragma once

#include "api/cuda/Api.h"
#include "exec/cpu/CudaProgram.h"

namespace lanewise::cuda {

/// A kernel that has been loaded, with the attributes that the program has set.
struct Kernel : CudaKernel {
  /// The address of its stub in host code, by which the program names it.
  const void *stub = nullptr;
  /// The number in `sm_80`.
  int architecture = 0;
  size_t dynamicSharedLimit = 0;
  int sharedCarveout = cudaSharedmemCarveoutDefault;
};

/// These load what they find, and give up the lock meanwhile.
cudaError_t findKernel(const void *stub, std::shared_ptr<Kernel> &kernel);
/// `shadow` is the address of the variable's stand-in in host code.
cudaError_t findVariable(const void *shadow, llvm::MutableArrayRef<std::byte> &bytes);

/// The whole of an entry point that names a kernel.
cudaError_t kernelCall(const void *stub, llvm::function_ref<cudaError_t(Kernel &)> use);

} // namespace lanewise::cuda
