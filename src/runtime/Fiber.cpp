#include "runtime/Fiber.h"

#include "runtime/Fork.h"

#include <csignal>
#include <sys/mman.h>
#include <vector>

using namespace llvm;

namespace lanewise {
namespace {

/// The guard is a multiple of any page size. Only the pages of a stack that are used take memory.
constexpr size_t guardBytes = 64 << 10, stackBytes = 8 << 20;
constexpr size_t mostSpares = 256, largestSpareScratch = 512 << 10;

struct Spares {
  ForkSafeMutex mutex;
  std::vector<std::unique_ptr<Fiber>> fibers;
};

/// It is never destroyed, since a host may launch from its own destructors.
Spares &spares() {
  static Spares &instance = *new Spares;
  return instance;
}

thread_local Fiber *running = nullptr;

} // namespace

std::unique_ptr<Fiber> Fiber::create(uint64_t scratchBytes) {
  const uint64_t bytes = guardBytes + stackBytes + scratchBytes;
  std::unique_ptr<Fiber> fiber;
  if (const std::scoped_lock lock(spares().mutex); !spares().fibers.empty()) {
    fiber = std::move(spares().fibers.back());
    spares().fibers.pop_back();
  }
  if (fiber && fiber->memory.allocatedSize() >= bytes)
    return fiber;
  fiber = std::make_unique<Fiber>();
  std::error_code code;
  fiber->memory = sys::OwningMemoryBlock(sys::Memory::allocateMappedMemory(
      bytes, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, code));
  if (code || mprotect(fiber->memory.base(), guardBytes, PROT_NONE) != 0)
    return nullptr;
  // A huge page for the top of each stack would take hundreds of times the memory that is used.
  madvise(fiber->memory.base(), guardBytes + stackBytes, MADV_NOHUGEPAGE);
  return fiber;
}

void Fiber::recycle(std::unique_ptr<Fiber> fiber) {
  if (const std::scoped_lock lock(spares().mutex);
      spares().fibers.size() < mostSpares &&
      fiber->memory.allocatedSize() <= guardBytes + stackBytes + largestSpareScratch)
    spares().fibers.push_back(std::move(fiber));
}

void *Fiber::scratch() const {
  return static_cast<char *>(memory.base()) + guardBytes + stackBytes;
}

void Fiber::restart(std::function<void()> newWork) {
  work = std::move(newWork);
  getcontext(&own);
  own.uc_stack = {.ss_sp = static_cast<char *>(memory.base()) + guardBytes,
                  .ss_flags = 0,
                  .ss_size = stackBytes};
  own.uc_link = &caller;
  makecontext(&own, enter, 0);
}

void Fiber::enter() { running->work(); }

void Fiber::resume() {
  running = this;
  // A context carries a signal mask, and the fiber must not bring another thread's along.
  pthread_sigmask(SIG_SETMASK, nullptr, &own.uc_sigmask);
  swapcontext(&caller, &own);
}

void Fiber::suspend() {
  Fiber &self = *running;
  swapcontext(&self.own, &self.caller);
}

} // namespace lanewise
