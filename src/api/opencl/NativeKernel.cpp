// The command that calls a function of the host.
#include "api/opencl/Memory.h"
#include "runtime/Allocations.h"

#include <cstring>

using namespace llvm;
using namespace lanewise::opencl;

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *),
                             void *arguments, size_t size, cl_uint bufferCount,
                             const cl_mem *buffers, const void **places, cl_uint waitCount,
                             const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  if (submission.error)
    return submission.error;
  if (!function || (size == 0) != !arguments || !agree(bufferCount, buffers) ||
      !agree(bufferCount, places))
    return CL_INVALID_VALUE;
  const auto *first = static_cast<const std::byte *>(arguments);
  std::vector copy(first, first + size);
  std::vector<Ref<Memory>> held;
  // In the copy, each buffer's handle is replaced by its address.
  for (const auto [handle, place] :
       zip(ArrayRef(buffers, bufferCount), ArrayRef(places, bufferCount))) {
    const Memory *buffer = held.emplace_back(Memory::buffer(handle)).get();
    if (const cl_int code = handle ? checkOperand(submission, buffer) : CL_SUCCESS)
      return code;
    const std::byte *address = buffer ? buffer->bytes.data() : nullptr;
    const size_t offset = reinterpret_cast<uintptr_t>(place) - reinterpret_cast<uintptr_t>(first);
    if (offset > size || size - offset < sizeof address)
      return CL_INVALID_VALUE;
    std::memcpy(&copy[offset], static_cast<const void *>(&address), sizeof address);
  }
  return submission.submit(CL_COMMAND_NATIVE_KERNEL, false,
                           [function, copy = std::move(copy), held = std::move(held)]() mutable {
                             function(copy.empty() ? nullptr : copy.data());
                             lanewise::allocations::markAllSet();
                             return CL_SUCCESS;
                           });
}
