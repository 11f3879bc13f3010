// Workers that help with launches. Any number of threads may start one at the same time, and each
// idle worker joins one that has work left. Starting a launch takes no lock and allocates nothing.
#pragma once

#include "runtime/Fork.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <atomic>
#include <pthread.h>
#include <vector>

namespace lanewise {

class ThreadPool {
public:
  /// A guard page on a stack would crash a host's leak checker or collector, which scans it.
  enum Stacks : uint8_t { Plain, Fenced };

  /// The count includes one caller's thread. The others start with the first job that needs them.
  ThreadPool(unsigned threads, Stacks stacks) : threads(threads), stacks(stacks) {}
  ~ThreadPool();

  /// The pool of the process, with a thread for each usable core. It is never destroyed.
  static ThreadPool &shared();

  unsigned size() const { return threads; }

  /// Calls `job` on this thread, and on up to `helpers` workers as they become idle. Once any call
  /// has returned, no further one begins. Waits for all of them.
  void run(llvm::function_ref<void()> job, unsigned helpers);

private:
  struct alignas(64) OpenJob {
    std::atomic<bool> isTaken = false;
    /// The workers that may still join, times `seat`, plus those that are in the job.
    std::atomic<uint32_t> state = 0;
    llvm::function_ref<void()> work;
  };
  static constexpr uint32_t seat = 1 << 16;

  void startWorkers();
  void work();
  bool join(OpenJob &job);
  void announce();
  void forgetWorkers();

  const unsigned threads;
  const Stacks stacks;
  /// A job that finds none of these free has no helpers, but then the cores are busy anyway.
  std::array<OpenJob, 16> jobs;
  /// The threads that are in a job, callers included. No worker joins while they fill the cores.
  std::atomic<unsigned> busy = 0;
  /// Changes whenever a worker may have become able to join.
  std::atomic<uint32_t> news = 0;
  std::atomic<bool> isStarted = false, isEnding = false;
  std::vector<pthread_t> workers;
  /// For `workers`.
  ForkSafeMutex mutex{[this] { forgetWorkers(); }};
};

} // namespace lanewise
