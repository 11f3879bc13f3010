// A stack and scratch memory for one work-group, which can stop and later go on, on any thread.
#pragma once

#include <llvm/Support/Memory.h>

#include <functional>
#include <memory>
#include <ucontext.h>

namespace lanewise {

class Fiber {
public:
  /// Null if there is not enough memory.
  static std::unique_ptr<Fiber> create(uint64_t scratchBytes);
  /// Keeps the memory for a later `create`, unless enough is kept.
  static void recycle(std::unique_ptr<Fiber> fiber);

  /// It starts at a page boundary, and has undefined contents.
  void *scratch() const;

  /// The next `resume` calls `work`. What ran before is dropped without unwinding.
  void restart(std::function<void()> work);
  /// Runs the fiber on this thread, until it calls `suspend` or its work returns.
  void resume();
  /// Returns from the `resume` that runs the caller.
  static void suspend();

private:
  static void enter();

  /// A guard page, the stack, and scratch memory.
  llvm::sys::OwningMemoryBlock memory;
  std::function<void()> work;
  ucontext_t own{}, caller{};
};

} // namespace lanewise
