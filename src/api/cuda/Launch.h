// The launch of a kernel, as an operation.
#pragma once

#include "api/cuda/Program.h"
#include "api/cuda/Stream.h"

namespace lanewise::cuda {

class KernelLaunch final : public Operation {
public:
  /// Checks the launch and compiles for it, so that the call that asks for it can return any error.
  /// It gives up the lock meanwhile.
  static cudaError_t make(const cudaKernelNodeParams &parameters, OperationRef &result);

  /// Copies the values of the arguments.
  KernelLaunch(std::shared_ptr<const Kernel> kernel, const cudaKernelNodeParams &parameters);

  cudaError_t perform() const override;

  /// Its `kernelParams` are our own copies.
  cudaKernelNodeParams parameters;

private:
  void copyValues(void *const *given);

  const std::shared_ptr<const Kernel> kernel;
  NDRange range;
  llvm::SmallVector<std::byte, 384> values;
  llvm::SmallVector<void *, 12> addresses;
  /// With an empty one in place of the trap log.
  llvm::SmallVector<LaunchArgument, 8> arguments;
  LoadedKernel::ReadyLaunch planned;
};

} // namespace lanewise::cuda
