#include "api/cuda/Memory.h"

#include "api/cuda/Device.h"
#include "api/cuda/Heap.h"
#include "api/cuda/Stream.h"
#include "runtime/Allocations.h"
#include "runtime/Resources.h"

#include <map>

using namespace llvm;

namespace lanewise::cuda {
namespace {

std::map<const void *, BlockRef> handedOut;
const OnReset freeAll([] { handedOut.clear(); });

cudaError_t allocate(void **pointer, size_t bytes, cudaMemoryType type, StringRef origin,
                     unsigned flags = 0) {
  if (!pointer || bytes == 0)
    return answer(pointer, nullptr);
  BlockRef block = Block::allocate(bytes, type, origin);
  // Streams may still hold memory that the program has freed.
  if (!block && finishAllStreams() == cudaSuccess)
    block = Block::allocate(bytes, type, origin);
  *pointer = block ? block->bytes.data() : nullptr;
  if (!block)
    return cudaErrorMemoryAllocation;
  block->flags = flags;
  handOut(block);
  return cudaSuccess;
}

/// As in CUDA, this first waits for all work, which may use the memory.
cudaError_t release(const void *pointer, function_ref<bool(const Block &)> isRightKind,
                    cudaError_t otherwise = cudaErrorInvalidValue) {
  const BlockRef block = handedOutAt(pointer);
  if (!block || !isRightKind(*block))
    return otherwise;
  const cudaError_t error = finishAllStreams();
  takeBack(*block);
  return error;
}

bool overlapsKnownMemory(const std::byte *start, size_t bytes) {
  const auto next = handedOut.lower_bound(start);
  return memoryAt(start).type != cudaMemoryTypeUnregistered ||
         (next != handedOut.end() && next->first < start + bytes);
}

/// Advice and prefetches say where pages should be, and all pages are in the one memory there is.
cudaError_t checkHint(const void *pointer, size_t bytes, int device) {
  if (device != 0 && device != cudaCpuDeviceId)
    return cudaErrorInvalidDevice;
  const MemoryAt memory = memoryAt(pointer);
  return pointer && bytes <= memory.rest && memory.type != cudaMemoryTypeDevice
             ? cudaSuccess
             : cudaErrorInvalidValue;
}

} // namespace

BlockRef Block::allocate(size_t bytes, cudaMemoryType type, StringRef origin,
                         std::shared_ptr<Usage> usage) {
  std::byte *start = heap::allocate(bytes);
  if (!start)
    return nullptr;
  const auto block = std::make_shared<Block>(MutableArrayRef(start, bytes), type, origin);
  block->isFromHeap = true;
  if (usage)
    usage->highest = std::max(usage->highest.load(), usage->current += bytes);
  block->usage = std::move(usage);
  return block;
}

Block::Block(MutableArrayRef<std::byte> bytes, cudaMemoryType type, StringRef origin)
    : bytes(bytes), type(type) {
  allocations::add({bytes, type == cudaMemoryTypeDevice ? Allocation::Buffer : Allocation::Shared,
                    origin.str(), this});
}

Block::~Block() {
  if (isFromHeap)
    allocations::retire(bytes.data(), [own = bytes] { heap::release(own.data(), own.size()); });
  else
    allocations::remove(bytes.data());
  if (usage)
    usage->current -= bytes.size();
}

bool handOut(const BlockRef &block) { return handedOut.emplace(block->bytes.data(), block).second; }

BlockRef handedOutAt(const void *start) {
  const auto found = handedOut.find(start);
  return found == handedOut.end() ? nullptr : found->second;
}

bool takeBack(const Block &block) { return handedOut.erase(block.bytes.data()) != 0; }

MemoryAt memoryAt(const void *address) {
  const std::optional<Allocation> found = allocations::find(address);
  if (!found)
    return {};
  const size_t rest = found->bytes.end() - static_cast<const std::byte *>(address);
  // A stream may be destroying a block of device memory right now, so its owner is not read.
  if (found->kind != Allocation::Shared)
    return {cudaMemoryTypeDevice, rest};
  const auto *block = static_cast<const Block *>(found->owner);
  return {block->type, rest, block->flags};
}

extern "C" {

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
  return apiCall([&] { return allocate(pointer, bytes, cudaMemoryTypeDevice, "cudaMalloc"); });
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  return apiCall([&] {
    if (!pitch || width > largestPitch)
      return cudaErrorInvalidValue;
    *pitch = alignTo(width, memoryAlignment);
    return allocate(pointer, SaturatingMultiply(*pitch, height), cudaMemoryTypeDevice,
                    "cudaMallocPitch");
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent) {
  cudaPitchedPtr made = {nullptr, 0, extent.width, extent.height};
  const cudaError_t error =
      cudaMallocPitch(pointer ? &made.ptr : nullptr, &made.pitch, extent.width,
                      SaturatingMultiply(extent.height, extent.depth));
  give(pointer, made);
  return error;
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
  return apiCall([&] {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
      return cudaErrorInvalidValue;
    return allocate(pointer, bytes, cudaMemoryTypeManaged, "cudaMallocManaged");
  });
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  return apiCall([&] {
    if (flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined))
      return cudaErrorInvalidValue;
    return allocate(pointer, bytes, cudaMemoryTypeHost, "cudaHostAlloc", flags);
  });
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaFree(void *pointer) {
  const auto isRightKind = [](const Block &block) { return block.type != cudaMemoryTypeHost; };
  return apiCall([&] { return pointer ? release(pointer, isRightKind) : cudaSuccess; });
}

cudaError_t cudaFreeHost(void *pointer) {
  const auto isRightKind = [](const Block &block) {
    return block.type == cudaMemoryTypeHost && block.isFromHeap;
  };
  return apiCall([&] { return pointer ? release(pointer, isRightKind) : cudaSuccess; });
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags) {
  return apiCall([&] {
    auto *start = static_cast<std::byte *>(pointer);
    if (!start || bytes == 0 || bytes > PTRDIFF_MAX || flags >= 2 * cudaHostRegisterReadOnly)
      return cudaErrorInvalidValue;
    if (overlapsKnownMemory(start, bytes))
      return cudaErrorHostMemoryAlreadyRegistered;
    const auto block = std::make_shared<Block>(MutableArrayRef(start, bytes), cudaMemoryTypeHost,
                                               "cudaHostRegister");
    block->flags = flags;
    handOut(block);
    return cudaSuccess;
  });
}

cudaError_t cudaHostUnregister(void *pointer) {
  const auto isRightKind = [](const Block &block) { return !block.isFromHeap; };
  return apiCall([&] { return release(pointer, isRightKind, cudaErrorHostMemoryNotRegistered); });
}

cudaError_t cudaHostGetDevicePointer(void **onDevice, void *onHost, unsigned flags) {
  return apiCall([&] {
    const bool isMapped =
        is_contained({cudaMemoryTypeHost, cudaMemoryTypeManaged}, memoryAt(onHost).type);
    return isMapped && flags == 0 ? answer(onDevice, onHost) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
  return apiCall([&] {
    const MemoryAt memory = memoryAt(pointer);
    return memory.type == cudaMemoryTypeHost ? answer(flags, memory.flags | cudaHostAllocMapped)
                                             : cudaErrorInvalidValue;
  });
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
  return apiCall([&] {
    give(free, usableMemory() - heap::usedBytes());
    give(total, usableMemory());
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
  return apiCall([&] {
    const cudaMemoryType type = memoryAt(pointer).type;
    void *address = const_cast<void *>(pointer);
    const bool isKnown = type != cudaMemoryTypeUnregistered;
    return answer(attributes, {type, isKnown ? 0 : cudaInvalidDeviceId, isKnown ? address : nullptr,
                               type == cudaMemoryTypeDevice ? nullptr : address});
  });
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return apiCall([&] {
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
      return cudaErrorInvalidValue;
    const bool namesDevice =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    return checkHint(pointer, bytes, namesDevice ? device : 0);
  });
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device,
                                 cudaStream_t stream) {
  return streamCall(stream, [&](CudaStream &) { return checkHint(pointer, bytes, device); });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes,
                                     unsigned flags) {
  return streamCall(stream, [&](CudaStream &) {
    return has_single_bit(flags) && flags <= cudaMemAttachSingle ? checkHint(pointer, bytes, 0)
                                                                 : cudaErrorInvalidValue;
  });
}

} // extern "C"
} // namespace lanewise::cuda
