#include "runtime/ThreadPool.h"

#include "runtime/Resources.h"
#include "runtime/Threads.h"
#include "support/StackFence.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

namespace lanewise {
namespace {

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

ThreadPool &ThreadPool::shared() {
  static ThreadPool &instance = *new ThreadPool(usableCores(), Plain);
  return instance;
}

ThreadPool::~ThreadPool() {
  isEnding = true;
  announce();
  for (const pthread_t worker : workers)
    pthread_join(worker, nullptr);
}

/// If a thread cannot be started, those that could do all the work.
void ThreadPool::startWorkers() {
  const std::scoped_lock lock(mutex);
  while (workers.size() + 1 < threads) {
    const std::optional<pthread_t> worker = startThread([this] {
      std::optional<StackFence> fence;
      if (stacks == Fenced)
        fence.emplace();
      work();
    });
    if (!worker)
      break;
    workers.push_back(*worker);
  }
  isStarted = true;
}

void ThreadPool::forgetWorkers() {
  workers.clear();
  isStarted = false;
  busy = 0;
  for (OpenJob &job : jobs) {
    job.state = 0;
    job.isTaken = false;
  }
}

void ThreadPool::announce() {
  ++news;
  news.notify_all();
}

void ThreadPool::run(llvm::function_ref<void()> job, unsigned helpers) {
  helpers = std::min(helpers, threads - 1);
  OpenJob *open = nullptr;
  for (auto next = jobs.begin(); helpers != 0 && !open && next != jobs.end(); ++next)
    if (!next->isTaken.exchange(true))
      open = &*next;
  if (!open)
    return job();
  if (!isStarted)
    startWorkers();
  ++busy;
  open->work = job;
  open->state = helpers * seat;
  announce();
  job();
  for (uint32_t inside = open->state &= seat - 1; inside != 0; inside = open->state)
    awaitChange(open->state, inside);
  open->isTaken = false;
  if (--busy != 0)
    announce();
}

bool ThreadPool::join(OpenJob &job) {
  uint32_t state = job.state;
  do {
    if (state < seat || busy >= threads)
      return false;
  } while (!job.state.compare_exchange_weak(state, state - seat + 1));
  ++busy;
  job.work();
  --busy;
  job.state &= seat - 1;
  if (--job.state == 0)
    job.state.notify_one();
  return true;
}

void ThreadPool::work() {
  for (uint32_t seen = news; !isEnding; seen = news)
    if (std::ranges::none_of(jobs, [&](OpenJob &job) { return join(job); }))
      awaitChange(news, seen);
}

} // namespace lanewise
