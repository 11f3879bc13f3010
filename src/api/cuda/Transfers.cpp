#include "api/cuda/Transfers.h"

#include "api/cuda/Array.h"
#include "api/cuda/Memory.h"
#include "runtime/Allocations.h"
#include "runtime/ThreadPool.h"

#include <cstring>

using namespace llvm;

namespace lanewise::cuda {
namespace {

/// A thread takes this much of a transfer at a time. One core cannot saturate the memory, least of
/// all while it faults pages in.
constexpr size_t pieceBytes = 2 << 20;

size_t bytesIn(const cudaExtent &extent) {
  return SaturatingMultiply(SaturatingMultiply(extent.width, extent.height), extent.depth);
}

std::byte *addressOf(const PitchedMemory &memory, const cudaPos &position) {
  return memory.start + position.x + position.y * memory.rowPitch + position.z * memory.slicePitch;
}

/// Calls `visit` for parts of rows that together cover the extent, on several threads if it is
/// large.
void forEachPart(const cudaExtent &extent, function_ref<void(const cudaPos &, size_t)> visit) {
  const size_t total = bytesIn(extent);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t at = next.fetch_add(pieceBytes); at < total; at = next.fetch_add(pieceBytes))
      for (const size_t end = std::min(at + pieceBytes, total); at < end;) {
        const size_t row = at / extent.width, x = at % extent.width;
        const size_t bytes = std::min(extent.width - x, end - at);
        visit({x, row % extent.height, row / extent.height}, bytes);
        at += bytes;
      }
  };
  ThreadPool::shared().run(work, std::min<size_t>(total / (2 * pieceBytes), UINT_MAX));
}

/// From the first byte to past the last. The extent must not be empty.
size_t spanOf(const PitchedMemory &memory, const cudaExtent &extent) {
  return SaturatingAdd(extent.width, SaturatingMultiply(extent.height - 1, memory.rowPitch),
                       SaturatingMultiply(extent.depth - 1, memory.slicePitch));
}

/// Unregistered memory cannot be checked, so it may only be what the program calls the host's.
cudaError_t checkMemory(const PitchedMemory &memory, const cudaExtent &extent, bool isCalledDevice,
                        cudaMemoryType &type) {
  if (extent.height > 1 && memory.rowPitch < extent.width)
    return cudaErrorInvalidPitchValue;
  const MemoryAt found = memoryAt(memory.start);
  type = found.type;
  const bool isValid = memory.start &&
                       spanOf(memory, extent) <= std::min<size_t>(found.rest, PTRDIFF_MAX) &&
                       !(isCalledDevice && type == cudaMemoryTypeUnregistered);
  return isValid ? cudaSuccess : cudaErrorInvalidValue;
}

/// Finds one side of a copy, which is either an array or a pointer.
cudaError_t locate(cudaArray_t handle, const cudaPitchedPtr &pointer, cudaPos position,
                   const cudaExtent &extent, PitchedMemory &memory) {
  if (!handle == !pointer.ptr)
    return cudaErrorInvalidValue;
  if (handle)
    return locateInArray(handle, position, extent, memory);
  if (extent.depth > 1 && pointer.ysize < SaturatingAdd(position.y, extent.height))
    return cudaErrorInvalidValue;
  memory = {static_cast<std::byte *>(pointer.ptr), pointer.pitch,
            SaturatingMultiply(pointer.pitch, pointer.ysize)};
  memory.start = addressOf(memory, position);
  return cudaSuccess;
}

/// The program may change pageable memory as soon as the call returns.
void stage(Copy &copy) {
  const cudaExtent &extent = copy.extent;
  copy.staged.resize(bytesIn(extent));
  const PitchedMemory packed = {copy.staged.data(), extent.width, extent.width * extent.height};
  forEachPart(extent, [&](const cudaPos &position, size_t bytes) {
    std::memcpy(addressOf(packed, position), addressOf(copy.from, position), bytes);
  });
  copy.from = packed;
}

/// Whether CUDA lets the program count on the copy having ended when the call returns.
bool isSynchronous(const Copy &copy, bool isAsync) {
  if (!isAsync)
    return copy.toType != cudaMemoryTypeDevice || copy.fromType != cudaMemoryTypeDevice;
  const auto isHost = [](cudaMemoryType type) { return type <= cudaMemoryTypeHost; };
  return copy.toType == cudaMemoryTypeUnregistered ||
         (isHost(copy.toType) && isHost(copy.fromType));
}

} // namespace

cudaError_t Copy::perform() const {
  const bool overlaps =
      to.start < from.start + spanOf(from, extent) && from.start < to.start + spanOf(to, extent);
  // CUDA leaves that undefined, but programs shift arrays this way.
  const auto move = [&](const cudaPos &position, size_t bytes) {
    std::memmove(addressOf(to, position), addressOf(from, position), bytes);
    allocations::markCopied(addressOf(to, position), addressOf(from, position), bytes);
  };
  if (overlaps && bytesIn(extent) == extent.width)
    move({}, extent.width);
  else
    forEachPart(extent, move);
  return cudaSuccess;
}

cudaError_t Fill::perform() const {
  forEachPart(extent, [&](const cudaPos &position, size_t bytes) {
    std::byte *start = addressOf(to, position);
    allocations::markSet(start, bytes);
    if (parameters.elementSize == 4)
      std::fill_n(reinterpret_cast<uint32_t *>(start), bytes / 4, parameters.value);
    else if (parameters.elementSize == 2)
      std::fill_n(reinterpret_cast<uint16_t *>(start), bytes / 2, parameters.value);
    else
      std::memset(start, int(parameters.value), bytes);
  });
  return cudaSuccess;
}

cudaError_t makeCopy(const cudaMemcpy3DParms &parameters, std::shared_ptr<Copy> &result) {
  const auto &[fromArray, fromPosition, fromPointer, toArray, toPosition, toPointer, size, kind] =
      parameters;
  if (unsigned(kind) > cudaMemcpyDefault)
    return cudaErrorInvalidMemcpyDirection;
  Copy &copy = *(result = std::make_shared<Copy>());
  copy.parameters = parameters;
  if (bytesIn(size) == 0)
    return cudaSuccess;
  // With an array, the width counts its elements.
  copy.extent = size;
  if (toArray || fromArray)
    copy.extent.width =
        SaturatingMultiply(size.width, elementBytesOf(toArray ? toArray : fromArray));
  if (const cudaError_t error = locate(toArray, toPointer, toPosition, copy.extent, copy.to))
    return error;
  if (const cudaError_t error =
          locate(fromArray, fromPointer, fromPosition, copy.extent, copy.from))
    return error;
  const bool isWithinDevice = kind == cudaMemcpyDeviceToDevice;
  if (const cudaError_t error = checkMemory(
          copy.to, copy.extent, isWithinDevice || kind == cudaMemcpyHostToDevice, copy.toType))
    return error;
  return checkMemory(copy.from, copy.extent, isWithinDevice || kind == cudaMemcpyDeviceToHost,
                     copy.fromType);
}

cudaError_t makeFill(const cudaMemsetParams &parameters, OperationRef &result, size_t slices,
                     size_t slicePitch) {
  const size_t element = parameters.elementSize;
  if (!is_contained({1U, 2U, 4U}, element) || (reinterpret_cast<uintptr_t>(parameters.dst) |
                                               (parameters.height > 1 ? parameters.pitch : 0)) %
                                                      element !=
                                                  0)
    return cudaErrorInvalidValue;
  const auto made = std::make_shared<Fill>();
  result = made;
  Fill &fill = *made;
  fill.parameters = parameters;
  fill.extent = {SaturatingMultiply(parameters.width, element), parameters.height, slices};
  fill.to = {static_cast<std::byte *>(parameters.dst), parameters.pitch, slicePitch};
  cudaMemoryType type{};
  return bytesIn(fill.extent) == 0 ||
                 !checkMemory(fill.to, fill.extent, /*isCalledDevice=*/true, type)
             ? cudaSuccess
             : cudaErrorInvalidValue;
}

cudaMemcpy3DParms copyOfRows(void *to, size_t toPitch, const void *from, size_t fromPitch,
                             size_t width, size_t height, cudaMemcpyKind kind) {
  cudaMemcpy3DParms parameters = {};
  parameters.dstPtr = {to, toPitch, width, height};
  parameters.srcPtr = {const_cast<void *>(from), fromPitch, width, height};
  parameters.extent = {width, height, 1};
  parameters.kind = kind;
  return parameters;
}

cudaError_t submitCopy(const cudaMemcpy3DParms &parameters, std::optional<cudaStream_t> stream) {
  std::shared_ptr<Copy> copy;
  if (const cudaError_t error = makeCopy(parameters, copy))
    return error;
  return withStream(stream.value_or(nullptr), [&](CudaStream &found) {
    if (found.captured.capture)
      return submit(found, copy);
    // With nothing before it, a copy that a program has not asked to overlap is best done at once.
    bool waits = isSynchronous(*copy, stream.has_value()) || (!stream && found.isIdle());
    if (!waits && copy->fromType == cudaMemoryTypeUnregistered) {
      waits = found.isIdle() || bytesIn(copy->extent) > pieceBytes;
      if (!waits)
        stage(*copy);
    }
    const cudaError_t error = submit(found, copy);
    return error || !waits ? error : waitFor(found.lastTask);
  });
}

} // namespace lanewise::cuda
