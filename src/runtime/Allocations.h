// The memory that the runtime has handed out, by address. Thread-safe.
#pragma once

#include "abi/Launch.h"

#include <functional>
#include <optional>
#include <string>

namespace lanewise {

struct History;

struct Allocation {
  /// `Shared` is memory that the host and kernels both know by its address. What a kernel takes
  /// from the `Heap` is known only to the sanitizer.
  enum Kind : uint8_t { Buffer, Image, Shared, Variable, Heap };

  llvm::MutableArrayRef<std::byte> bytes;
  Kind kind = Buffer;
  /// The API function that made it, or a variable's name.
  std::string origin;
  /// Whatever the API wants to recognize it by, such as a context.
  const void *owner = nullptr;
  /// Null unless the sanitizer is watching.
  std::shared_ptr<History> history = nullptr;
};

namespace allocations {

/// Returns null if there is no room. The memory has at least `bufferAlignment`.
std::byte *allocate(size_t size, Allocation::Kind kind, llvm::StringRef origin,
                    const void *owner = nullptr, size_t alignment = 1);
/// Frees the result of `allocate`. Does nothing for any other address.
void release(void *start);

/// For memory that somebody else owns. It must not be empty, nor overlap another allocation.
/// It gets a history if asked, or if the sanitizer watches this process.
void add(Allocation allocation, bool keepsHistory = false);
bool remove(const void *start);
/// Removes an allocation, and calls `free` for its memory. If it has a history, that call waits for
/// many later ones, so that a stale pointer leads to freed memory and not into its successor.
void retire(const void *start, std::function<void()> free);

/// Tells the sanitizer that the host has given these bytes values, or may have given them to any.
void markSet(const void *start, size_t size);
void markAllSet();
/// The same for those bytes of a copy that are set in its source.
void markCopied(const void *target, const void *source, size_t size);
/// Tells it that a range of addresses is for allocations alone, or that it no longer is.
void reserve(const void *start, size_t size);
void unreserve(const void *start);
bool isReserved(const void *address);

/// The allocation that holds the byte at `address`.
std::optional<Allocation> find(const void *address);
std::optional<Allocation> findLiveOrFreed(const void *address);

/// The argument for a kernel that is given a plain pointer. It can reach all of the allocation that
/// the pointer lies in or, if there is none, any memory.
LaunchArgument argumentAt(const void *address);

} // namespace allocations
} // namespace lanewise
