#include "api/cuda/Pools.h"

#include "api/cuda/Capture.h"
#include "api/cuda/Device.h"
#include "api/cuda/Handles.h"
#include "api/cuda/Heap.h"

#include <map>

using namespace llvm;

namespace lanewise::cuda {
namespace {

/// All pools draw on the one heap, and keep no pages of their own.
struct Pool : Usage {
  uint64_t limit = UINT64_MAX, releaseThreshold = 0;
  /// The three `cudaMemPoolReuse...` attributes, in their order.
  std::array<int, 3> reuse = {1, 1, 1};
};

Handles<Pool, cudaMemPool_t> pools(cudaErrorInvalidValue);
/// Both are null until they are needed.
cudaMemPool_t defaultHandle = nullptr, currentHandle = nullptr;

const auto graphUsage = std::make_shared<Usage>();
std::map<const void *, std::weak_ptr<Block>> graphBlocks;

/// The blocks that a stream has yet to free, by its id, their pool and their size. That stream can
/// use one again at once. Without this, a loop that runs ahead of its kernels would need a new
/// block in each round.
std::multimap<std::tuple<uint64_t, const Usage *, size_t>, std::weak_ptr<Block>> pendingFrees;

const OnReset forgetPools([] {
  defaultHandle = currentHandle = nullptr;
  pendingFrees.clear();
});

cudaMemPool_t defaultPool() {
  if (!defaultHandle)
    pools.add(&defaultHandle, std::make_shared<Pool>());
  return defaultHandle;
}

cudaMemPool_t currentPool() { return currentHandle ? currentHandle : defaultPool(); }

cudaError_t poolCall(cudaMemPool_t pool, function_ref<cudaError_t(Pool &)> use) {
  return apiCall([&] { return pools.with(pool, use); });
}

/// Amortizes the search, by making it only when the table has reached a power of two.
void dropExpired(auto &table) {
  if (has_single_bit(table.size()))
    std::erase_if(table, [](const auto &entry) { return entry.second.expired(); });
}

BlockRef takeBlock(const CudaStream &stream, const std::shared_ptr<Pool> &pool, size_t bytes) {
  while (const auto freed = pendingFrees.extract({stream.id, pool.get(), bytes}))
    if (BlockRef block = freed.mapped().lock())
      return block;
  const auto allocate = [&] {
    return SaturatingAdd<uint64_t>(pool->current, bytes) > pool->limit
               ? nullptr
               : Block::allocate(bytes, cudaMemoryTypeDevice, "cudaMallocAsync", pool);
  };
  if (BlockRef block = allocate())
    return block;
  finishAllStreams();
  return allocate();
}

cudaError_t allocate(void **pointer, size_t bytes, cudaMemPool_t handle, CudaStream &stream) {
  const std::shared_ptr<Pool> pool = pools.find(handle);
  if (!pool || !pointer)
    return cudaErrorInvalidValue;
  *pointer = nullptr;
  if (bytes == 0)
    return cudaSuccess;
  if (stream.captured.capture) {
    OperationRef operation;
    const cudaError_t error = makeGraphAllocation(bytes, pointer, operation);
    return error ? error : submit(stream, operation);
  }
  const BlockRef block = takeBlock(stream, pool, bytes);
  if (!block)
    return cudaErrorMemoryAllocation;
  handOut(block);
  return answer(pointer, block->bytes.data());
}

} // namespace

cudaError_t MemoryOperation::enqueue(CudaStream &stream) const {
  if (type == cudaGraphNodeTypeMemAlloc)
    return handOut(block) ? cudaSuccess : cudaErrorInvalidValue;
  if (!takeBack(*block))
    return cudaErrorInvalidValue;
  // The task does nothing but keep the block until the work before it has ended.
  return stream.isIdle() ? cudaSuccess : Operation::enqueue(stream);
}

cudaError_t makeGraphAllocation(size_t bytes, void **pointer, OperationRef &result) {
  const BlockRef block = bytes == 0 ? nullptr
                                    : Block::allocate(bytes, cudaMemoryTypeDevice,
                                                      "cudaGraphAddMemAllocNode", graphUsage);
  if (!block)
    return bytes == 0 ? cudaErrorInvalidValue : cudaErrorMemoryAllocation;
  dropExpired(graphBlocks);
  graphBlocks[block->bytes.data()] = block;
  result = std::make_shared<MemoryOperation>(cudaGraphNodeTypeMemAlloc, block);
  return answer(pointer, block->bytes.data());
}

cudaError_t makeGraphFree(const void *pointer, OperationRef &result) {
  const BlockRef block = graphBlocks[pointer].lock();
  if (!block)
    return cudaErrorInvalidValue;
  result = std::make_shared<MemoryOperation>(cudaGraphNodeTypeMemFree, block);
  return cudaSuccess;
}

extern "C" {

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
  return streamCall(
      stream, [&](CudaStream &found) { return allocate(pointer, bytes, currentPool(), found); });
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return streamCall(stream,
                    [&](CudaStream &found) { return allocate(pointer, bytes, pool, found); });
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  return streamCall(stream, [&](CudaStream &found) {
    if (!pointer)
      return cudaSuccess;
    if (found.captured.capture) {
      OperationRef operation;
      const cudaError_t error = makeGraphFree(pointer, operation);
      return error ? error : submit(found, operation);
    }
    const BlockRef block = handedOutAt(pointer);
    if (!block || block->type != cudaMemoryTypeDevice)
      return cudaErrorInvalidValue;
    if (const cudaError_t error =
            submit(found, std::make_shared<MemoryOperation>(cudaGraphNodeTypeMemFree, block)))
      return error;
    dropExpired(pendingFrees);
    pendingFrees.emplace(std::tuple(found.id, block->usage.get(), block->bytes.size()), block);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
  return apiCall([&] {
    if (!properties || properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.id != 0)
      return cudaErrorInvalidValue;
    if (properties->handleTypes != cudaMemHandleTypeNone ||
        properties->location.type != cudaMemLocationTypeDevice)
      return cudaErrorNotSupported;
    const auto made = std::make_shared<Pool>();
    if (properties->maxSize != 0)
      made->limit = properties->maxSize;
    return pools.add(pool, made);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return apiCall([&] {
    if (pool == currentHandle)
      currentHandle = nullptr;
    return pool == defaultHandle ? cudaErrorInvalidValue : pools.remove(pool);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*keptBytes*/) {
  return poolCall(pool, [](Pool &) {
    heap::trim();
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
  return poolCall(pool, [&](Pool &found) {
    if (!value)
      return cudaErrorInvalidValue;
    const auto *bytes = static_cast<const uint64_t *>(value);
    if (const unsigned policy = attribute - cudaMemPoolReuseFollowEventDependencies;
        policy < found.reuse.size())
      found.reuse[policy] = *static_cast<const int *>(value);
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
      found.releaseThreshold = *bytes;
    else if ((attribute == cudaMemPoolAttrReservedMemHigh ||
              attribute == cudaMemPoolAttrUsedMemHigh) &&
             *bytes == 0)
      found.highest = found.current.load();
    else
      return cudaErrorInvalidValue;
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
  return poolCall(pool, [&](const Pool &found) {
    auto *bytes = static_cast<uint64_t *>(value);
    switch (attribute) {
    case cudaMemPoolReuseFollowEventDependencies:
    case cudaMemPoolReuseAllowOpportunistic:
    case cudaMemPoolReuseAllowInternalDependencies:
      return answer(static_cast<int *>(value),
                    found.reuse[attribute - cudaMemPoolReuseFollowEventDependencies]);
    case cudaMemPoolAttrReleaseThreshold:
      return answer(bytes, found.releaseThreshold);
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrUsedMemCurrent:
      return answer(bytes, found.current);
    case cudaMemPoolAttrReservedMemHigh:
    case cudaMemPoolAttrUsedMemHigh:
      return answer(bytes, found.highest);
    }
    return cudaErrorInvalidValue;
  });
}

/// A device always has full access to its own pools, and there is no other.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *accesses,
                                 size_t count) {
  return poolCall(pool, [&](const Pool &) {
    const auto changesNothing = [](const cudaMemAccessDesc &access) {
      return __lwDeviceAt(access.location) == 0 && access.flags == cudaMemAccessFlagsProtReadWrite;
    };
    return accesses && all_of(ArrayRef(accesses, count), changesNothing) ? cudaSuccess
                                                                         : cudaErrorInvalidValue;
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 cudaMemLocation *location) {
  return poolCall(pool, [&](const Pool &) {
    return location && __lwDeviceAt(*location) == 0 ? answer(flags, cudaMemAccessFlagsProtReadWrite)
                                                    : cudaErrorInvalidValue;
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
  return deviceCall(device, [&] { return answer(pool, defaultPool()); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
  return deviceCall(device, [&] { return answer(pool, currentPool()); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return deviceCall(device, [&] {
    return pools.find(pool) ? answer(&currentHandle, pool) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void *value) {
  return deviceCall(device, [&] {
    const bool isHighest =
        attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
    return answer(static_cast<uint64_t *>(value),
                  isHighest ? graphUsage->highest : graphUsage->current);
  });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return deviceCall(device, [] {
    heap::trim();
    return cudaSuccess;
  });
}

} // extern "C"
} // namespace lanewise::cuda
