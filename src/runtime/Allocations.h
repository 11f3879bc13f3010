// The memory that the runtime has handed out, by address. Thread-safe.
#pragma once

#include "abi/Launch.h"

#include <optional>
#include <string>

namespace lanewise {

struct Allocation {
  /// `Shared` is memory that the host and kernels both know by its address.
  enum Kind : uint8_t { Buffer, Image, Shared, Variable };

  llvm::MutableArrayRef<std::byte> bytes;
  Kind kind = Buffer;
  /// The API function that made it, or a variable's name.
  std::string origin;
  /// Whatever the API wants to recognize it by, such as a context.
  const void *owner = nullptr;
};

namespace allocations {

/// Returns null if there is no room. The memory has at least `bufferAlignment`.
std::byte *allocate(size_t size, Allocation::Kind kind, llvm::StringRef origin,
                    const void *owner = nullptr, size_t alignment = 1);
/// Frees the result of `allocate`. Does nothing for any other address.
void release(void *start);

/// For memory that somebody else owns. It must not be empty, nor overlap another allocation.
void add(Allocation allocation);
bool remove(const void *start);

/// The allocation that holds the byte at `address`.
std::optional<Allocation> find(const void *address);

/// The argument for a kernel that is given a plain pointer. It can reach all of the allocation that
/// the pointer lies in or, if there is none, any memory.
LaunchArgument argumentAt(const void *address);

} // namespace allocations
} // namespace lanewise
