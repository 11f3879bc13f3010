// The memory that the runtime knows: what it has allocated, and what the program has registered.
#pragma once

#include "api/cuda/Api.h"

#include <llvm/ADT/ArrayRef.h>

#include <atomic>
#include <memory>

namespace lanewise::cuda {

/// Counts the bytes that are allocated from a pool, or by graphs. Thread-safe.
struct Usage {
  std::atomic<uint64_t> current = 0, highest = 0;
};

/// Kernels can find it in `allocations` for as long as it lives, which may be past its `cudaFree`
/// if a stream or a graph still has it.
struct Block {
  /// Takes pages from the heap. Returns null if there is no room.
  static std::shared_ptr<Block> allocate(size_t bytes, cudaMemoryType type, llvm::StringRef origin,
                                         std::shared_ptr<Usage> usage = nullptr);
  /// For memory that the program owns.
  Block(llvm::MutableArrayRef<std::byte> bytes, cudaMemoryType type, llvm::StringRef origin);
  ~Block();
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;

  const llvm::MutableArrayRef<std::byte> bytes;
  const cudaMemoryType type;
  bool isFromHeap = false;
  /// What the program asked for with pinned memory.
  unsigned flags = 0;
  std::shared_ptr<Usage> usage;
};
using BlockRef = std::shared_ptr<Block>;

/// Lets the program free the block. Returns false if it already can.
bool handOut(const BlockRef &block);
/// The block that starts there, if it is handed out. Else null.
BlockRef handedOutAt(const void *start);
/// Returns false if it is not handed out.
bool takeBack(const Block &block);

struct MemoryAt {
  cudaMemoryType type = cudaMemoryTypeUnregistered;
  /// The bytes from the address to the end of its allocation.
  size_t rest = SIZE_MAX;
  unsigned flags = 0;
};
MemoryAt memoryAt(const void *address);

} // namespace lanewise::cuda
