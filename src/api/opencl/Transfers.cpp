// The commands that read, write, copy, fill and map buffers.
#include "api/opencl/Transfers.h"

#include "runtime/Allocations.h"

#include <cstring>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

End inBuffer(Memory &buffer, size_t offset, size_t size) {
  return {&buffer, buffer.bytes.data(),
          buffer.contains(offset, size) ? std::optional(Box{offset, {size, 1, 1}, size, size})
                                        : std::nullopt};
}

End inBuffer(Memory &buffer, const size_t *origin, const size_t *region, size_t rowPitch,
             size_t slicePitch) {
  return {&buffer, buffer.bytes.data(),
          Box::within(buffer.bytes.size(), origin, region, rowPitch, slicePitch)};
}

End onHost(const void *pointer, size_t size) {
  return opencl::onHost(pointer, Box{0, {size, 1, 1}, size, size});
}

End onHost(const void *pointer, const size_t *origin, const size_t *region, size_t rowPitch,
           size_t slicePitch) {
  return opencl::onHost(pointer, Box::within(PTRDIFF_MAX, origin, region, rowPitch, slicePitch));
}

/// Reads or writes a buffer. `extent` has the arguments for `inBuffer`.
cl_int exchangeWithHost(const Submission &submission, cl_command_type type, cl_mem handle,
                        bool blocking, End to, auto... extent) {
  Memory *buffer = Memory::buffer(handle);
  if (const cl_int code = checkOperand(submission, buffer))
    return code;
  End from = inBuffer(*buffer, extent...);
  if (type == CL_COMMAND_WRITE_BUFFER || type == CL_COMMAND_WRITE_BUFFER_RECT)
    std::swap(from, to);
  return submitCopy(submission, type, blocking, std::move(from), std::move(to));
}

} // namespace

End opencl::onHost(const void *pointer, std::optional<Box> box) {
  return {nullptr, static_cast<std::byte *>(const_cast<void *>(pointer)), box};
}

cl_int opencl::submitCopy(const Submission &submission, cl_command_type type, bool blocking,
                          End source, End target) {
  if (!source.base || !source.box || !target.base || !target.box)
    return CL_INVALID_VALUE;
  if (source.buffer && target.buffer) {
    if (overlap(source.base, *source.box, target.base, *target.box))
      return CL_MEM_COPY_OVERLAP;
  } else if (source.buffer ? !source.buffer->hostMayRead() : !target.buffer->hostMayWrite()) {
    return CL_INVALID_OPERATION;
  }
  return submission.submit(type, blocking, [from = std::move(source), to = std::move(target)] {
    copyBox(from.base, *from.box, to.base, *to.box);
    return CL_SUCCESS;
  });
}

/// Doubles the filled part until it is a block that stays in the cache, and then repeats that.
void opencl::fillBytes(MutableArrayRef<std::byte> bytes, ArrayRef<std::byte> pattern) {
  constexpr size_t block = 16 << 10;
  if (bytes.empty())
    return;
  allocations::markSet(bytes.data(), bytes.size());
  if (all_equal(pattern)) {
    std::memset(bytes.data(), static_cast<int>(pattern.front()), bytes.size());
    return;
  }
  copy(pattern, bytes.begin());
  for (size_t done = pattern.size(); done < bytes.size();) {
    const size_t size = std::min({done, block, bytes.size() - done});
    std::memcpy(bytes.data() + done, bytes.data(), size);
    done += size;
  }
}

std::optional<FillPattern> FillPattern::read(const void *pattern, size_t patternSize,
                                             uintptr_t start, size_t size) {
  FillPattern result;
  if (!pattern || !isPowerOf2_64(patternSize) || patternSize > result.bytes.size() ||
      start % patternSize != 0 || size % patternSize != 0)
    return std::nullopt;
  std::memcpy(result.bytes.data(), pattern, result.size = patternSize);
  return result;
}

bool opencl::areValidMapFlags(cl_map_flags flags) {
  return flags == CL_MAP_WRITE_INVALIDATE_REGION || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE));
}

bool opencl::areValidMigrationFlags(cl_mem_migration_flags flags) {
  return !(flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED));
}

void *opencl::submitMap(const Submission &submission, cl_command_type type, bool blocking,
                        Memory &memory, cl_map_flags flags, size_t offset, cl_int *status) {
  if (!areValidMapFlags(flags))
    return fail(status, CL_INVALID_VALUE);
  if (((flags & CL_MAP_READ) && !memory.hostMayRead()) ||
      ((flags & ~CL_MAP_READ) && !memory.hostMayWrite()))
    return fail(status, CL_INVALID_OPERATION);
  if (const cl_int code =
          submission.submit(type, blocking, [held = Ref<Memory>(&memory)] { return CL_SUCCESS; }))
    return fail(status, code);
  memory.addMapping(&memory.bytes[offset]);
  return succeed(status, &memory.bytes[offset]);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset,
                           size_t size, void *pointer, cl_uint waitCount, const cl_event *waitList,
                           cl_event *event) {
  return exchangeWithHost({queue, waitCount, waitList, event}, CL_COMMAND_READ_BUFFER, handle,
                          blocking, onHost(pointer, size), offset, size);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset,
                            size_t size, const void *pointer, cl_uint waitCount,
                            const cl_event *waitList, cl_event *event) {
  return exchangeWithHost({queue, waitCount, waitList, event}, CL_COMMAND_WRITE_BUFFER, handle,
                          blocking, onHost(pointer, size), offset, size);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem sourceHandle, cl_mem targetHandle,
                           size_t sourceOffset, size_t targetOffset, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  Memory *source = Memory::buffer(sourceHandle);
  Memory *target = Memory::buffer(targetHandle);
  for (const Memory *buffer : {source, target})
    if (const cl_int code = checkOperand(submission, buffer))
      return code;
  return submitCopy(submission, CL_COMMAND_COPY_BUFFER, false,
                    inBuffer(*source, sourceOffset, size), inBuffer(*target, targetOffset, size));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                               const size_t *origin, const size_t *hostOrigin, const size_t *region,
                               size_t rowPitch, size_t slicePitch, size_t hostRowPitch,
                               size_t hostSlicePitch, void *pointer, cl_uint waitCount,
                               const cl_event *waitList, cl_event *event) {
  return exchangeWithHost({queue, waitCount, waitList, event}, CL_COMMAND_READ_BUFFER_RECT, handle,
                          blocking,
                          onHost(pointer, hostOrigin, region, hostRowPitch, hostSlicePitch), origin,
                          region, rowPitch, slicePitch);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                                const size_t *origin, const size_t *hostOrigin,
                                const size_t *region, size_t rowPitch, size_t slicePitch,
                                size_t hostRowPitch, size_t hostSlicePitch, const void *pointer,
                                cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return exchangeWithHost({queue, waitCount, waitList, event}, CL_COMMAND_WRITE_BUFFER_RECT, handle,
                          blocking,
                          onHost(pointer, hostOrigin, region, hostRowPitch, hostSlicePitch), origin,
                          region, rowPitch, slicePitch);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem sourceHandle, cl_mem targetHandle,
                               const size_t *sourceOrigin, const size_t *targetOrigin,
                               const size_t *region, size_t sourceRowPitch, size_t sourceSlicePitch,
                               size_t targetRowPitch, size_t targetSlicePitch, cl_uint waitCount,
                               const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  Memory *source = Memory::buffer(sourceHandle);
  Memory *target = Memory::buffer(targetHandle);
  for (const Memory *buffer : {source, target})
    if (const cl_int code = checkOperand(submission, buffer))
      return code;
  End from = inBuffer(*source, sourceOrigin, region, sourceRowPitch, sourceSlicePitch);
  End to = inBuffer(*target, targetOrigin, region, targetRowPitch, targetSlicePitch);
  if (source == target && from.box && to.box && from.box->rowPitch != to.box->rowPitch &&
      from.box->slicePitch != to.box->slicePitch)
    return CL_INVALID_VALUE;
  return submitCopy(submission, CL_COMMAND_COPY_BUFFER_RECT, false, std::move(from), std::move(to));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void *pattern,
                           size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  const Ref<Memory> buffer = Memory::buffer(handle);
  if (const cl_int code = checkOperand(submission, buffer.get()))
    return code;
  const std::optional<FillPattern> copy = FillPattern::read(pattern, patternSize, offset, size);
  if (!copy || !buffer->contains(offset, size))
    return CL_INVALID_VALUE;
  return submission.submit(CL_COMMAND_FILL_BUFFER, false, [=, bytes = *copy] {
    fillBytes(buffer->bytes.slice(offset, size), bytes);
    return CL_SUCCESS;
  });
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waitCount,
                         const cl_event *waitList, cl_event *event, cl_int *status) {
  const Submission submission(queue, waitCount, waitList, event);
  Memory *buffer = Memory::buffer(handle);
  if (const cl_int code = checkOperand(submission, buffer))
    return fail(status, code);
  if (size == 0 || !buffer->contains(offset, size))
    return fail(status, CL_INVALID_VALUE);
  if (flags != CL_MAP_READ)
    allocations::markSet(&buffer->bytes[offset], size);
  return submitMap(submission, CL_COMMAND_MAP_BUFFER, blocking, *buffer, flags, offset, status);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *pointer,
                               cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  const Ref<Memory> memory = Memory::from(handle);
  if (const cl_int code = checkOperand(submission, memory.get()))
    return code;
  if (!memory->removeMapping(pointer))
    return CL_INVALID_VALUE;
  // Earlier commands may still use the mapped bytes, so this command holds a reference to them.
  return submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, false, [memory] { return CL_SUCCESS; });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *handles,
                                  cl_mem_migration_flags flags, cl_uint waitCount,
                                  const cl_event *waitList, cl_event *event) {
  const Submission submission(queue, waitCount, waitList, event);
  if (submission.error)
    return submission.error;
  if (count == 0 || !handles || !areValidMigrationFlags(flags))
    return CL_INVALID_VALUE;
  std::vector<Ref<Memory>> held;
  for (const cl_mem handle : ArrayRef(handles, count))
    if (const cl_int code = checkOperand(submission, held.emplace_back(Memory::from(handle)).get()))
      return code;
  return submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, false, [held] { return CL_SUCCESS; });
}
