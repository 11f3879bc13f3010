#include "runtime/ThreadScratch.h"

#include <llvm/Support/Memory.h>

#include <pthread.h>
#include <utility>

using namespace llvm;

namespace lanewise {
namespace {

constexpr uint64_t mostKeptBytes = 128 << 20;

/// It has no destructor, since a host may launch from its own, which run later.
thread_local sys::MemoryBlock block;

void release(void * = nullptr) { const sys::OwningMemoryBlock unmapped(std::exchange(block, {})); }

void *reserve(uint64_t bytes) {
  if (block.base() && bytes <= block.allocatedSize())
    return block.base();
  static const pthread_key_t releasedAtExit = [] {
    pthread_key_t key = 0;
    pthread_key_create(&key, release);
    return key;
  }();
  release();
  std::error_code code;
  block = sys::Memory::allocateMappedMemory(std::max<uint64_t>(bytes, 1), nullptr,
                                            sys::Memory::MF_READ | sys::Memory::MF_WRITE, code);
  pthread_setspecific(releasedAtExit, block.base());
  return block.base();
}

} // namespace

ThreadScratch::ThreadScratch(uint64_t bytes) : start(reserve(bytes)) {}

ThreadScratch::~ThreadScratch() {
  if (block.allocatedSize() > mostKeptBytes)
    release();
}

} // namespace lanewise
