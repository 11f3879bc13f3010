#include "runtime/ThreadPool.h"

#include "support/StackFence.h"

#include <llvm/Support/Threading.h>

#include <chrono>
#include <optional>

namespace lanewise {
namespace {

constexpr uint32_t openBit = 1U << 31;

/// Waking a thread takes longer than a small launch, so it spins before it sleeps. For most of that
/// time it lets any other thread have its core.
void awaitChange(const std::atomic<uint32_t> &word, uint32_t old) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (word == old)
    if (const auto waited = std::chrono::steady_clock::now() - start; waited > 1ms)
      word.wait(old);
    else if (waited > 20us)
      std::this_thread::yield();
}

} // namespace

ThreadPool::ThreadPool(unsigned threads, Stacks stacks) {
  const unsigned count = llvm::hardware_concurrency(threads).compute_thread_count();
  try {
    for (unsigned number = 1; number < count; ++number)
      workers.emplace_back([this, number, stacks] {
        std::optional<StackFence> fence;
        if (stacks == Fenced)
          fence.emplace();
        work(number);
      });
  } catch (const std::system_error &) {
    return; // The threads that did start do all the work.
  }
}

ThreadPool::~ThreadPool() {
  ending = true;
  ++jobsStarted;
  jobsStarted.notify_all();
  for (std::thread &worker : workers)
    worker.join();
}

void ThreadPool::run(llvm::function_ref<void(unsigned)> job) {
  current = job;
  working = openBit;
  ++jobsStarted;
  jobsStarted.notify_all();
  job(0);
  for (uint32_t left = working -= openBit; left != 0; left = working)
    awaitChange(working, left);
}

void ThreadPool::work(unsigned number) {
  for (uint32_t seen = jobsStarted; !ending; seen = jobsStarted) {
    uint32_t state = working;
    while ((state & openBit) && !working.compare_exchange_weak(state, state + 1)) {
    }
    if (state & openBit) {
      current(number);
      if (--working == 0)
        working.notify_one();
    }
    awaitChange(jobsStarted, seen);
  }
}

} // namespace lanewise
