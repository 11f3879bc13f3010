// Threads that all run one job at a time. Unlike a task queue, starting a job allocates nothing.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <thread>
#include <vector>

namespace lanewise {

class ThreadPool {
public:
  /// A fence would trip a host's leak checker or collector, which reads every thread's stack.
  enum Stacks : uint8_t { Plain, Fenced };

  /// The count includes the caller's thread. 0 means one for each core that the process may use.
  ThreadPool(unsigned threads, Stacks stacks);
  ~ThreadPool();

  unsigned size() const { return workers.size() + 1; }

  /// Calls `job(0)`, and on each other thread that wakes before that returns, `job` with the
  /// thread's number. A thread may come twice. Waits for those calls. One caller at a time.
  void run(llvm::function_ref<void(unsigned)> job);

private:
  void work(unsigned number);

  std::vector<std::thread> workers;
  llvm::function_ref<void(unsigned)> current;
  std::atomic<uint32_t> jobsStarted = 0;
  /// The workers in the job, and a bit that is set while more may join.
  std::atomic<uint32_t> working = 0;
  std::atomic<bool> ending = false;
};

} // namespace lanewise
