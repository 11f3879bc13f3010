// The commands that run a kernel.
#include "api/opencl/Kernel.h"
#include "api/opencl/Memory.h"
#include "runtime/Allocations.h"
#include "runtime/Scheduler.h"
#include "runtime/Threads.h"
#include "support/Limits.h"

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

/// A launch, with the arguments as they were when it was enqueued.
class KernelRun {
public:
  KernelRun(const Kernel &kernel, const Device &device)
      : context(*kernel.program->context), built(kernel.built), threads(device.cores) {}

  cl_int takeArguments(const Kernel &kernel) {
    for (const Kernel::KernelArgument &argument : kernel.arguments) {
      Memory *memory = argument.memory ? Memory::from(argument.memory) : nullptr;
      if (!argument.isSet ||
          (argument.memory && (!memory || memory->serial != argument.memorySerial)))
        return CL_INVALID_KERNEL_ARGS;
      if (argument.pointer) {
        const LaunchArgument pointer = allocations::argumentAt(argument.pointer);
        slots.push_back({nullptr, pointer.bytes, pointer.offset});
      } else {
        slots.push_back(
            {memory, {}, argument.localBytes != 0 ? argument.localBytes : argument.offset});
      }
    }
    valueAlignment = kernel.valueAlignment;
    values.reserve(kernel.values.size() + valueAlignment.value());
    values.assign(kernel.values.begin(), kernel.values.end());
    return CL_SUCCESS;
  }

  /// Compiles at enqueue time, so that the enqueue call can return any error.
  cl_int findCode(const NDRange &range) {
    if (Error error =
            built->code->plan(range, argumentsWith(values.data()), onOwnThread).moveInto(planned))
      return context.report(CL_OUT_OF_RESOURCES, std::move(error));
    return CL_SUCCESS;
  }

  cl_int operator()() {
    // This object was moved after it copied the values, so they can only be aligned now.
    const size_t size = values.size();
    values.resize(size + valueAlignment.value());
    std::byte *aligned = values.data() + offsetToAlignedAddr(values.data(), valueAlignment);
    std::memmove(aligned, values.data(), size);

    if (Error error = launch(argumentsWith(aligned)))
      return context.report(CL_OUT_OF_RESOURCES, std::move(error));
    return CL_SUCCESS;
  }

private:
  SmallVector<LaunchArgument, 32> argumentsWith(std::byte *firstValue) const {
    SmallVector<LaunchArgument, 32> arguments;
    for (const auto [parameter, slot] : zip(built->signature.parameters, slots))
      if (parameter.kind == Parameter::Value || parameter.kind == Parameter::Sampler)
        arguments.push_back({{firstValue + slot.number, parameter.elementBytes}});
      else if (slot.memory)
        arguments.push_back({slot.memory->bytes, 0, slot.memory->layout.value_or(ImageLayout())});
      else if (parameter.kind == Parameter::LocalBuffer)
        arguments.push_back({{}, slot.number});
      else
        arguments.push_back({.bytes = slot.reach, .offset = slot.number});
    return arguments;
  }

  Error launch(ArrayRef<LaunchArgument> arguments) {
    const DefaultFloatMode mode;
    return built->code
        ->run(planned, arguments,
              {{ThreadPool::shared(), threads}, onOwnThread, Scheduler::restartTask})
        .takeError();
  }

  struct BoundArgument {
    Ref<Memory> memory;
    /// What a plain pointer can reach.
    MutableArrayRef<std::byte> reach;
    /// The offset of such a pointer or of a value, or the size of a local buffer.
    uint64_t number;
  };

  const Context &context;
  std::shared_ptr<const BuiltKernel> built;
  unsigned threads;
  LoadedKernel::ReadyLaunch planned;
  SmallVector<BoundArgument, 16> slots;
  SmallVector<std::byte, 128> values;
  Align valueAlignment;
};

cl_int readRange(cl_uint dimensions, const size_t *offset, const size_t *global,
                 const size_t *local, NDRange &range) {
  if (dimensions < 1 || dimensions > 3)
    return CL_INVALID_WORK_DIMENSION;
  range.dimensions = dimensions;
  if (local)
    range.local = {1, 1, 1};
  uint64_t items = 1;
  for (cl_uint dimension = 0; dimension < dimensions; ++dimension) {
    range.global[dimension] = global ? global[dimension] : 0;
    range.offset[dimension] = offset ? offset[dimension] : 0;
    items = SaturatingMultiply(items, range.global[dimension]);
    if (range.offset[dimension] > SIZE_MAX - range.global[dimension])
      return CL_INVALID_GLOBAL_OFFSET;
    if (local && local[dimension] > limits::workGroupSize)
      return CL_INVALID_WORK_ITEM_SIZE;
    if (local)
      (*range.local)[dimension] = local[dimension];
  }
  return items > limits::launchSize ? CL_INVALID_GLOBAL_WORK_SIZE : CL_SUCCESS;
}

cl_int enqueueKernel(const Submission &submission, cl_command_type type, cl_kernel handle,
                     cl_uint dimensions, const size_t *offset, const size_t *global,
                     const size_t *local) {
  if (submission.error)
    return submission.error;
  const Kernel *kernel = Kernel::from(handle);
  if (!kernel)
    return CL_INVALID_KERNEL;
  const Context &context = *kernel->program->context;
  if (&context != submission.queue->context.get())
    return CL_INVALID_CONTEXT;
  NDRange range;
  if (const cl_int code = readRange(dimensions, offset, global, local, range))
    return code;
  const bool isEmpty = volume(range.global) == 0;
  if (!isEmpty)
    if (Error error = chooseLocalSize(range, kernel->built->signature).moveInto(range.local))
      return context.report(CL_INVALID_WORK_GROUP_SIZE, std::move(error));
  if (!isEmpty && leavesPartialGroups(range.global, *range.local) &&
      kernel->program->latestBuild()->needsWholeGroups)
    return context.report(
        CL_INVALID_WORK_GROUP_SIZE,
        usageError("with -cl-uniform-work-group-size, the local size must divide the global size"));

  KernelRun run(*kernel, *submission.queue->device);
  if (const cl_int code = run.takeArguments(*kernel))
    return code;
  if (kernel->localBytes() > limits::localBytes)
    return context.report(CL_OUT_OF_RESOURCES,
                          usageError("the kernel's local memory is past the limit of " +
                                     Twine(limits::localBytes) + " bytes"));
  if (isEmpty)
    return submission.submit(type);
  if (const cl_int code = run.findCode(range))
    return code;
  return submission.submit(type, false, std::move(run));
}

} // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return enqueueKernel({queue, waitCount, waitList, event}, CL_COMMAND_NDRANGE_KERNEL, kernel,
                       dimensions, offset, global, local);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                     const cl_event *waitList, cl_event *event) {
  const size_t one = 1;
  return enqueueKernel({queue, waitCount, waitList, event}, CL_COMMAND_TASK, kernel, 1, nullptr,
                       &one, &one);
}
