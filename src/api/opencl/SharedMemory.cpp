#include "api/opencl/SharedMemory.h"

#include "api/opencl/Kernel.h"
#include "api/opencl/Transfers.h"

#include <llvm/ADT/Sequence.h>

#include <cstring>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

/// Validates a command and a range that it uses. Any of the host's memory will do, but a range that
/// starts in an allocation must end in it.
cl_int checkRange(const Submission &submission, const void *start, size_t size) {
  if (submission.error)
    return submission.error;
  if (!start)
    return CL_INVALID_VALUE;
  const std::optional<Allocation> shared = sharedAllocationAt(start);
  if (shared && shared->owner != submission.queue->context.get())
    return CL_INVALID_CONTEXT;
  return shared && size > size_t(shared->bytes.end() - static_cast<const std::byte *>(start))
             ? CL_INVALID_VALUE
             : CL_SUCCESS;
}

} // namespace

std::optional<Allocation> opencl::sharedAllocationAt(const void *address) {
  std::optional<Allocation> found = allocations::find(address);
  return found && found->kind == Allocation::Shared ? found : std::nullopt;
}

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  constexpr cl_svm_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  const cl_svm_mem_flags grain = flags & ~access;
  const Context *context = Context::from(handle);
  if (!context || popcount(flags & access) > 1 || size == 0 || size > allocationLimit() ||
      popcount(alignment) > 1 ||
      (grain != 0 && (grain & ~CL_MEM_SVM_ATOMICS) != CL_MEM_SVM_FINE_GRAIN_BUFFER))
    return nullptr;
  return allocations::allocate(size, Allocation::Shared, "clSVMAlloc", context, alignment);
}

void clSVMFree(cl_context, void *pointer) {
  if (sharedAllocationAt(pointer))
    allocations::release(pointer);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **pointers,
                        void(CL_CALLBACK *release)(cl_command_queue, cl_uint, void **, void *),
                        void *data, cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  if (submission.error)
    return submission.error;
  if (!agree(count, pointers))
    return CL_INVALID_VALUE;
  return submission.submit(CL_COMMAND_SVM_FREE, false,
                           [=, list = std::vector(pointers, pointers + count)]() mutable {
                             if (release)
                               release(queue, count, list.data(), data);
                             else
                               for (void *pointer : list)
                                 clSVMFree(nullptr, pointer);
                             return CL_SUCCESS;
                           });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *target,
                          const void *source, size_t size, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  if (submission.error)
    return submission.error;
  if (target && source &&
      AbsoluteDifference(reinterpret_cast<uintptr_t>(target), reinterpret_cast<uintptr_t>(source)) <
          size)
    return CL_MEM_COPY_OVERLAP;
  for (const void *start : {static_cast<const void *>(target), source})
    if (const cl_int code = checkRange(submission, start, size))
      return code;
  return submission.submit(CL_COMMAND_SVM_MEMCPY, blocking, [=] {
    std::memcpy(target, source, size);
    return CL_SUCCESS;
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *start, const void *pattern,
                           size_t patternSize, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  if (const cl_int code = checkRange(submission, start, size))
    return code;
  const std::optional<FillPattern> copy =
      FillPattern::read(pattern, patternSize, reinterpret_cast<uintptr_t>(start), size);
  if (!copy)
    return CL_INVALID_VALUE;
  return submission.submit(CL_COMMAND_SVM_MEMFILL, false, [=, bytes = *copy] {
    fillBytes({static_cast<std::byte *>(start), size}, bytes);
    return CL_SUCCESS;
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *start,
                       size_t size, cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  if (const cl_int code = checkRange(submission, start, size))
    return code;
  return size == 0 || !areValidMapFlags(flags) ? CL_INVALID_VALUE
                                               : submission.submit(CL_COMMAND_SVM_MAP, blocking);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *start, cl_uint waitCount,
                         const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  if (const cl_int code = checkRange(submission, start, 0))
    return code;
  return submission.submit(CL_COMMAND_SVM_UNMAP);
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **starts,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  if (submission.error)
    return submission.error;
  if (count == 0 || !starts || !areValidMigrationFlags(flags))
    return CL_INVALID_VALUE;
  for (const cl_uint index : seq(count))
    if (const cl_int code = checkRange(submission, starts[index], sizes ? sizes[index] : 0))
      return code;
  return submission.submit(CL_COMMAND_SVM_MIGRATE_MEM);
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *pointer) {
  Kernel *kernel = Kernel::from(handle);
  if (!kernel)
    return CL_INVALID_KERNEL;
  if (index >= kernel->arguments.size())
    return CL_INVALID_ARG_INDEX;
  if (const Parameter::Kind kind = kernel->built->signature.parameters[index].kind;
      kind != Parameter::GlobalBuffer && kind != Parameter::ConstantBuffer)
    return CL_INVALID_ARG_VALUE;
  kernel->arguments[index] = {.isSet = true, .pointer = pointer};
  return CL_SUCCESS;
}

/// A kernel can reach all memory, so it need not be told which.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                           const void *value) {
  if (const cl_int code = Kernel::check(kernel))
    return code;
  const bool isValid =
      name == CL_KERNEL_EXEC_INFO_SVM_PTRS
          ? size % sizeof(void *) == 0 && (value || size == 0)
          : name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && size == sizeof(cl_bool) && value;
  return isValid ? CL_SUCCESS : CL_INVALID_VALUE;
}
