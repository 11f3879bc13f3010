// Stops a kernel that runs off the end of a private array.
#pragma once

#include <cstddef>
#include <sys/mman.h>

namespace lanewise {

/// A page of the stack that faults while this lives. Above a thread's stack lie its own variables,
/// and once those are overwritten no signal handler can run.
class StackFence {
public:
  StackFence() { mprotect(page, sizeof page, PROT_NONE); }
  ~StackFence() { mprotect(page, sizeof page, PROT_READ | PROT_WRITE); }
  StackFence(const StackFence &) = delete;
  StackFence &operator=(const StackFence &) = delete;

private:
  alignas(4096) std::byte page[4096];
};

} // namespace lanewise
