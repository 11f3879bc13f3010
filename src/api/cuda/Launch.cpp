#include "api/cuda/Launch.h"

#include "api/cuda/Device.h"
#include "api/cuda/Failures.h"
#include "api/cuda/Occupancy.h"
#include "runtime/Allocations.h"
#include "runtime/Threads.h"
#include "support/Limits.h"

using namespace llvm;

namespace lanewise::cuda {
namespace {

Size3 sidesOf(dim3 size) { return {size.x, size.y, size.z}; }

bool fits(dim3 size, dim3 largest) {
  return all_of(zip(sidesOf(size), sidesOf(largest)), [](auto sides) {
    const auto [side, limit] = sides;
    return side != 0 && side <= limit;
  });
}

/// Those that the source declares.
ArrayRef<Parameter> ownParameters(const Kernel &kernel) {
  return ArrayRef(kernel.signature.parameters)
      .drop_back(!kernel.traps.empty())
      .take_until(
          [](const Parameter &parameter) { return parameter.kind == Parameter::LocalBuffer; });
}

size_t bytesOf(const Parameter &parameter) {
  return parameter.kind == Parameter::Value ? parameter.elementBytes : sizeof(void *);
}

cudaError_t check(const Kernel &kernel, const cudaKernelNodeParams &launch) {
  const uint64_t threads = volume(sidesOf(launch.blockDim));
  if (!fits(launch.gridDim, largestGrid) || !fits(launch.blockDim, largestBlockSides) ||
      threads > largestBlock)
    return cudaErrorInvalidConfiguration;
  if (threads > *kernel.signature.largestGroup || launch.sharedMemBytes > kernel.dynamicSharedLimit)
    return cudaErrorInvalidValue;
  if (launch.extra || (!launch.kernelParams && !ownParameters(kernel).empty()))
    return cudaErrorInvalidValue;
  return volume(sidesOf(launch.gridDim)) > limits::launchSize / threads
             ? cudaErrorLaunchOutOfResources
             : cudaSuccess;
}

cudaError_t launch(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t sharedBytes,
                   cudaStream_t stream) {
  return apiCall([&] {
    OperationRef operation;
    const auto shared = unsigned(std::min<size_t>(sharedBytes, UINT_MAX));
    const cudaError_t error = KernelLaunch::make(
        {const_cast<void *>(kernel), grid, block, shared, arguments, nullptr}, operation);
    return error ? error : submit(stream, operation);
  });
}

/// The operands of `<<<...>>>`. A launch's own arguments are evaluated after them, and may launch.
/// This has no destructor, since the program's static destructors run later than it would.
struct Configuration {
  dim3 grid, block;
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
  std::unique_ptr<Configuration> outer = nullptr;
};
thread_local Configuration *innermost = nullptr;

} // namespace

KernelLaunch::KernelLaunch(std::shared_ptr<const Kernel> launched,
                           const cudaKernelNodeParams &given)
    : Operation(cudaGraphNodeTypeKernel), parameters(given), kernel(std::move(launched)) {
  range = {3, sidesOf(given.gridDim), sidesOf(given.blockDim)};
  for (auto [global, local] : zip(range.global, *range.local))
    global *= local;
  copyValues(given.kernelParams);
  parameters.kernelParams = addresses.data();
  for (auto [parameter, address] : zip(kernel->signature.parameters, addresses))
    if (parameter.kind == Parameter::Value)
      arguments.push_back({{static_cast<std::byte *>(address), parameter.elementBytes}});
    else
      arguments.push_back(allocations::argumentAt(*static_cast<void **>(address)));
  for (const Parameter &added : drop_begin(kernel->signature.parameters, addresses.size()))
    arguments.push_back({{}, added.kind == Parameter::LocalBuffer ? given.sharedMemBytes : 0});
}

void KernelLaunch::copyValues(void *const *given) {
  // The size of a type is a multiple of its alignment.
  const auto alignmentFor = [](size_t bytes) { return Align(MinAlign(bytes, 4096)); };
  const ArrayRef<Parameter> own = ownParameters(*kernel);
  size_t room = 0;
  for (const size_t bytes : map_range(own, bytesOf))
    room += bytes + alignmentFor(bytes).value();
  values.resize_for_overwrite(room);
  std::byte *next = values.data();
  for (const size_t bytes : map_range(own, bytesOf)) {
    next += offsetToAlignedAddr(next, alignmentFor(bytes));
    addresses.push_back(next);
    next = std::copy_n(static_cast<const std::byte *>(*given++), bytes, next);
  }
}

cudaError_t KernelLaunch::make(const cudaKernelNodeParams &parameters, OperationRef &result) {
  std::shared_ptr<Kernel> kernel;
  if (const cudaError_t error = findKernel(parameters.func, kernel))
    return error;
  if (const cudaError_t error = check(*kernel, parameters))
    return error;
  const auto made = std::make_shared<KernelLaunch>(kernel, parameters);
  const Unlocked unlocked;
  // The plan's estimates must not raise or trap on the host's floating-point exceptions.
  const DefaultFloatMode mode;
  if (Error error =
          kernel->code->plan(made->range, made->arguments, onOwnThread).moveInto(made->planned)) {
    report(std::move(error));
    return cudaErrorInvalidKernelImage;
  }
  result = made;
  return cudaSuccess;
}

cudaError_t KernelLaunch::perform() const {
  alignas(bufferAlignment) TrapLog log;
  SmallVector<LaunchArgument, 0> withLog;
  if (!kernel->traps.empty()) {
    log = {};
    withLog.assign(arguments.begin(), arguments.end());
    withLog.back() = {{reinterpret_cast<std::byte *>(&log), sizeof log}};
  }
  const DefaultFloatMode mode;
  FaultCatcher faults;
  ThreadPool &pool = ThreadPool::shared();
  Error error = kernel->code
                    ->run(planned, withLog.empty() ? ArrayRef(arguments) : withLog,
                          {{pool, pool.size(), &faults}, onOwnThread})
                    .takeError();
  if (!error)
    return cudaSuccess;
  if (!faults.fault()) {
    report(std::move(error));
    return cudaErrorLaunchFailure;
  }
  consumeError(std::move(error));
  return reportFault(*kernel, *faults.fault(), withLog.empty() ? TrapLog() : log);
}

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                     cudaStream_t stream) {
  innermost = new Configuration{grid, block, sharedBytes, stream,
                                std::unique_ptr<Configuration>(innermost)};
  return 0;
}

/// A kernel's stub calls this and then `cudaLaunchKernel`, whatever this returns.
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                                       cudaStream_t *stream) {
  const bool isMissing = !innermost;
  const std::unique_ptr<Configuration> popped(isMissing ? new Configuration{0, 0} : innermost);
  innermost = popped->outer.release();
  std::tie(*grid, *block, *sharedBytes, *stream) =
      std::tie(popped->grid, popped->block, popped->sharedBytes, popped->stream);
  return isMissing ? cudaErrorMissingConfiguration : cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t sharedBytes, cudaStream_t stream) {
  return launch(kernel, grid, block, arguments, sharedBytes, stream);
}

/// Any launch of a kernel with a grid-wide barrier has all its blocks resident.
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  const cudaError_t error = kernelCall(kernel, [&](const Kernel &found) {
    const uint64_t resident = uint64_t(residentBlocks(found, volume(sidesOf(block)), sharedBytes)) *
                              deviceProperties().multiProcessorCount;
    // If not even one block fits, the launch itself says why.
    return resident != 0 && volume(sidesOf(grid)) > resident ? cudaErrorCooperativeLaunchTooLarge
                                                             : cudaSuccess;
  });
  return error ? error : launch(kernel, grid, block, arguments, sharedBytes, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *configuration, const void *kernel,
                                void **arguments) {
  bool isCooperative = false;
  const cudaError_t error = apiCall([&] {
    if (!configuration || (!configuration->attrs && configuration->numAttrs != 0))
      return cudaErrorInvalidValue;
    // The others are hints, or allow an overlap that need not happen.
    for (const auto &[id, value] : ArrayRef(configuration->attrs, configuration->numAttrs))
      if (id == cudaLaunchAttributeCooperative)
        isCooperative = value.cooperative != 0;
      else if (id == cudaLaunchAttributeProgrammaticEvent ||
               (id == cudaLaunchAttributeClusterDimension &&
                (value.clusterDim.x | value.clusterDim.y | value.clusterDim.z) > 1))
        return cudaErrorNotSupported;
    return cudaSuccess;
  });
  if (error)
    return error;
  const auto &[grid, block, sharedBytes, stream, attributes, count] = *configuration;
  return isCooperative
             ? cudaLaunchCooperativeKernel(kernel, grid, block, arguments, sharedBytes, stream)
             : launch(kernel, grid, block, arguments, sharedBytes, stream);
}

} // extern "C"
} // namespace lanewise::cuda
