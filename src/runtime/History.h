// What the sanitizer needs to know of an allocation's past. No other run keeps it.
#pragma once

#include "runtime/UnsetBytes.h"

#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <string>

namespace lanewise {

/// The host's calls that have led to this one.
class CallChain {
public:
  static CallChain current();

  /// A line for each call from outside lanewise, innermost first: the address of the call in its
  /// object file in hexadecimal, a space, and that file's path.
  std::string encode() const;

private:
  llvm::SmallVector<void *, 0> returnAddresses;
};

struct History {
  CallChain allocatedAt, freedAt;
  std::atomic<bool> isFreed = false;
  /// Empty if the host can write to the memory unseen.
  std::optional<UnsetBytes> unset;
};

} // namespace lanewise
