#include "runtime/ThreadScratch.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Memory.h>

#include <pthread.h>
#include <utility>

using namespace llvm;

namespace lanewise {
namespace {

constexpr uint64_t mostKeptBytes = 128 << 20;
/// Kernels that work on a GPU step a little outside their local memory. This much on both sides
/// keeps them from whatever the system has mapped next to it.
constexpr uint64_t slackBytes = 64 << 10;

/// It has no destructor, since a host may launch from its own, which run later.
thread_local sys::MemoryBlock block;

void release(void * = nullptr) { const sys::OwningMemoryBlock unmapped(std::exchange(block, {})); }

void *afterSlack() {
  return block.base() ? static_cast<char *>(block.base()) + slackBytes : nullptr;
}

void *reserve(uint64_t wanted) {
  const uint64_t bytes = SaturatingAdd(wanted, 2 * slackBytes);
  if (bytes <= block.allocatedSize())
    return afterSlack();
  static const pthread_key_t releasedAtExit = [] {
    pthread_key_t key = 0;
    pthread_key_create(&key, release);
    return key;
  }();
  release();
  std::error_code code;
  block = sys::Memory::allocateMappedMemory(bytes, nullptr,
                                            sys::Memory::MF_READ | sys::Memory::MF_WRITE, code);
  pthread_setspecific(releasedAtExit, block.base());
  return afterSlack();
}

} // namespace

ThreadScratch::ThreadScratch(uint64_t bytes) : start(reserve(bytes)) {}

ThreadScratch::~ThreadScratch() {
  if (block.allocatedSize() > mostKeptBytes)
    release();
}

} // namespace lanewise
