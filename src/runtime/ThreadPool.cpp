#include "runtime/ThreadPool.h"

#include <llvm/Support/Threading.h>

namespace lanewise {

ThreadPool::ThreadPool(unsigned threads) {
  const unsigned count = llvm::hardware_concurrency(threads).compute_thread_count();
  for (unsigned number = 1; number < count; ++number)
    workers.emplace_back([this, number] { work(number); });
}

ThreadPool::~ThreadPool() {
  current = nullptr;
  ++jobsStarted;
  jobsStarted.notify_all();
  for (std::thread &worker : workers)
    worker.join();
}

void ThreadPool::run(llvm::function_ref<void(unsigned)> job) {
  current = job;
  working = workers.size();
  ++jobsStarted;
  jobsStarted.notify_all();
  job(0);
  for (uint32_t left = working; left != 0; left = working)
    working.wait(left);
}

void ThreadPool::work(unsigned number) {
  for (uint32_t done = 0;; ++done) {
    jobsStarted.wait(done);
    if (!current)
      return;
    current(number);
    if (--working == 0)
      working.notify_one();
  }
}

} // namespace lanewise
