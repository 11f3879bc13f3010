#include "api/cuda/Managed.h"

using namespace llvm;

namespace lanewise::cuda {

void ManagedVariables::initialize(StringRef name, const Block &block, bool isZero) const {
  if (!isZero)
    fill(block.bytes, std::byte(0));
  declared.at(name).initialValue.copy(reinterpret_cast<char *>(block.bytes.data()),
                                      block.bytes.size());
}

void ManagedVariables::adopt(StringRef name, MutableArrayRef<std::byte> standIn) {
  const std::scoped_lock lock(mutex);
  if (blocks.contains(name))
    return;
  const BlockRef &block = blocks[name] =
      std::make_shared<Block>(standIn, cudaMemoryTypeManaged, name);
  // Writing the zeros of a large stand-in once more would only take memory.
  initialize(name, *block, /*isZero=*/true);
}

void *ManagedVariables::addressOf(StringRef name) {
  const std::scoped_lock lock(mutex);
  BlockRef block = blocks.lookup(name);
  if (!block && declared.contains(name)) {
    block = Block::allocate(std::max<uint64_t>(declared.at(name).bytes, 1), cudaMemoryTypeManaged,
                            name);
    if (block)
      initialize(name, *(blocks[name] = block), /*isZero=*/false);
  }
  return block ? block->bytes.data() : nullptr;
}

void ManagedVariables::reset() {
  const std::scoped_lock lock(mutex);
  for (const auto &[name, block] : blocks)
    initialize(name, *block, /*isZero=*/false);
}

void ManagedVariables::forgetStandIns() {
  const std::scoped_lock lock(mutex);
  for (const auto &entry : make_early_inc_range(blocks))
    if (!entry.second->isFromHeap)
      blocks.erase(entry.first());
}

} // namespace lanewise::cuda
