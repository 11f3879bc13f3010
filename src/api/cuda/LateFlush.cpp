#include "api/cuda/LateFlush.h"

#include "runtime/Scheduler.h"
#include "runtime/Threads.h"

#include <thread>

namespace lanewise::cuda {
namespace {

constexpr std::chrono::microseconds delay(200);

std::atomic<bool> isDue = false;
bool hasThread = false;
/// The child of a fork has none of its parent's threads.
ForkSafeMutex forgetsThread([] { isDue = hasThread = false; });

void flushWheneverDue() {
  for (;;) {
    isDue.wait(false);
    std::this_thread::sleep_for(delay);
    isDue = false;
    Scheduler::get().flush();
  }
}

} // namespace

void flushSoon() {
  if (!hasThread) {
    const std::optional<pthread_t> thread = startThread(flushWheneverDue);
    if (!thread)
      return Scheduler::get().flush();
    pthread_detach(*thread);
    hasThread = true;
  }
  if (!isDue.exchange(true))
    isDue.notify_one();
}

} // namespace lanewise::cuda
