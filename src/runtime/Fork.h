// Keeps the runtime usable in the child of a `fork`, which has only the thread that forked.
#pragma once

#include <llvm/ADT/ilist_node.h>

#include <functional>
#include <mutex>

namespace lanewise {

/// A mutex that no other thread holds at the moment of a fork. Its holder must not fork.
class ForkSafeMutex : public std::mutex, public llvm::ilist_node<ForkSafeMutex> {
public:
  /// The child calls `inChild` before it unlocks the mutex, to forget the parent's threads.
  explicit ForkSafeMutex(std::function<void()> inChild = nullptr);
  ~ForkSafeMutex();

  const std::function<void()> inChild;
};

/// A fork waits until no such object lives. It is for work that ends by itself, and takes locks
/// that we cannot reach, as LLVM does. A thread may have only one.
class ForkDelay {
public:
  ForkDelay();
  ~ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ForkDelay &operator=(const ForkDelay &) = delete;
};

} // namespace lanewise
