#include "runtime/Scheduler.h"

#include "runtime/Resources.h"
#include "runtime/Threads.h"
#include "support/Assert.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace lanewise {
namespace {

/// A submission that finds more unfinished tasks than this waits for half of them, to bound memory.
constexpr size_t backlog = 1024;

/// A running kernel may spin until a ready task has run. So if no core becomes free for this long,
/// one more task starts anyway, and each further one after a longer wait.
constexpr std::chrono::milliseconds patience = 20ms;
constexpr unsigned mostExtraServers = 64;

thread_local Task *currentTask = nullptr;
thread_local bool isCallbackThread = false;

bool startDetached(std::function<void()> work) {
  const std::optional<pthread_t> thread = startThread(std::move(work));
  if (thread)
    pthread_detach(*thread);
  return thread.has_value();
}

} // namespace

Scheduler &Scheduler::get() {
  // Never destroyed: its threads sleep until the process ends.
  static Scheduler &instance = *new Scheduler(usableCores());
  return instance;
}

uint64_t Scheduler::now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Scheduler::restartTask() {
  if (currentTask->stream->isTimed)
    currentTask->times[Task::running] = now();
}

void Scheduler::dependOn(Task &task, Task &dependency, bool listed) {
  if (dependency.finished()) {
    task.dependencyFailed |= listed && dependency.status != Task::complete;
    return;
  }
  dependency.dependents.push_back({&task, listed});
  ++task.unfinishedDependencies;
}

void Scheduler::orderInStream(Task &task, bool listsTasks) {
  Stream &stream = *task.stream;
  if (stream.isInOrder) {
    if (!stream.unfinished.empty())
      dependOn(task, stream.unfinished.back(), false);
  } else if (task.order != Task::Order::Free && !listsTasks) {
    task.followsAll = true;
    for (Task &earlier : reverse(stream.unfinished)) {
      dependOn(task, earlier, false);
      if (earlier.followsAll)
        break;
    }
  } else if (stream.barrier) {
    dependOn(task, *stream.barrier, false);
  }
  if (task.order == Task::Order::Barrier)
    stream.barrier = &task;
  stream.unfinished.push_back(task);
  ++stream.unfinishedCount;
}

void Scheduler::submit(Task &task, ArrayRef<Task *> dependencies) {
  Stream &stream = *task.stream;
  task.Retain();
  Lock lock(mutex);
  task.sequence = ++submitted;
  ++unfinished;
  setStatus(task, Task::waiting);
  for (Task *dependency : dependencies)
    dependOn(task, *dependency, true);
  orderInStream(task, !dependencies.empty());
  if (task.unfinishedDependencies == 0) {
    makeReady(task);
    wakeServer();
  }
  if (stream.unfinishedCount <= backlog / 2)
    stream.stalledAt = 0;
  else if (stream.unfinishedCount > stream.stalledAt + backlog)
    throttle(stream, lock);
}

/// A task may be waiting for something that this thread does only after it has submitted. So this
/// runs none itself, and gives up once the stream has stalled.
void Scheduler::throttle(Stream &stream, Lock &lock) {
  flushLocked();
  const auto isShort = [&] { return stream.unfinishedCount <= backlog / 2; };
  for (uint64_t oldest = 0; !isShort(); sleepUntil(lock, isShort, patience)) {
    const Task &front = stream.unfinished.front();
    if (front.status == Task::waiting || std::exchange(oldest, front.sequence) == front.sequence) {
      stream.stalledAt = stream.unfinishedCount;
      return;
    }
  }
}

void Scheduler::setStatus(Task &task, int status) {
  if (task.stream && task.stream->isTimed)
    task.times[std::max(status, Task::complete)] = now();
  task.status.store(status, std::memory_order_release);
  collectCallbacks(task);
}

void Scheduler::collectCallbacks(Task &task) {
  const int status = task.status;
  erase_if(task.callbacks, [&](Task::StatusCallback &callback) {
    if (status > callback.status)
      return false;
    callbacks.emplace_back(
        [held = IntrusiveRefCntPtr(&task), call = std::move(callback.function),
         told = status < 0 ? status : callback.status]() mutable { call(told); });
    callbacksDue.notify_one();
    return true;
  });
}

void Scheduler::makeReady(Task &task) {
  LANEWISE_ASSERT(task.status == Task::waiting, "a task becomes ready only once");
  setStatus(task, Task::ready);
  ready.push_back(task);
}

void Scheduler::complete(Task &task, int status) {
  setStatus(task, status);
  for (const auto [dependent, listed] : task.dependents) {
    dependent->dependencyFailed |= listed && status != Task::complete;
    if (--dependent->unfinishedDependencies == 0)
      makeReady(*dependent);
  }
  task.dependents.clear();
  wakeWaiters();
}

void Scheduler::retire(Task &task, int status) {
  Stream &stream = *task.stream;
  if (status != Task::complete && !task.dependencyFailed)
    stream.failure = status;
  if (stream.barrier == &task)
    stream.barrier = nullptr;
  stream.unfinished.remove(task);
  --stream.unfinishedCount;
  running.remove(task);
  --runningCount;
  if (--unfinished == 0)
    isFlushed = false;
  complete(task, status);
}

void Scheduler::execute(Task &task, Lock &lock) {
  LANEWISE_ASSERT(task.unfinishedDependencies == 0, "a task runs after its dependencies");
  const bool skip = task.dependencyFailed;
  ready.remove(task);
  task.isStarted = true;
  running.push_back(task);
  ++runningCount;
  if (!skip)
    setStatus(task, Task::running);
  if (!ready.empty())
    flushLocked();
  lock.unlock();
  Task *outer = std::exchange(currentTask, &task);
  const int status = task.perform(skip);
  currentTask = outer;
  lock.lock();
  retire(task, skip ? Task::skipped : status);
  lock.unlock();
  task.Release();
  lock.lock();
}

/// Only a task that the wait needs, as any other might itself be waiting for this thread.
Task *Scheduler::readyTaskOf(Stream &stream, Task *awaited, uint64_t last) {
  Task *first = awaited && !stream.isInOrder ? awaited : &stream.unfinished.front();
  if (first->status == Task::ready && !first->isStarted)
    return first;
  if (awaited || stream.isInOrder)
    return nullptr;
  const auto found = find_if(
      ready, [&](const Task &task) { return task.stream == &stream && task.sequence <= last; });
  return found == ready.end() ? nullptr : &*found;
}

void Scheduler::helpUntil(Stream *stream, Task *awaited, Lock &lock, function_ref<bool()> isDone) {
  for (const uint64_t last = submitted; !isDone();)
    if (Task *next =
            stream && hasStackForKernels() ? readyTaskOf(*stream, awaited, last) : nullptr) {
      execute(*next, lock);
    } else {
      flushLocked();
      sleepUntil(lock, isDone);
    }
  wakeServer();
}

void Scheduler::sleepUntil(Lock &lock, function_ref<bool()> isDone,
                           std::optional<std::chrono::milliseconds> timeout) {
  Waiter waiter;
  waiter.isDone = isDone;
  waiters.push_back(waiter);
  if (timeout)
    waiter.wakes.wait_for(lock, *timeout, isDone);
  else
    waiter.wakes.wait(lock, isDone);
  waiters.remove(waiter);
}

void Scheduler::wakeWaiters() {
  for (Waiter &waiter : waiters)
    if (waiter.isDone())
      waiter.wakes.notify_one();
}

/// Programs assume that callbacks have run when a wait returns. No API promises it, and a callback
/// may need a lock that the waiting thread holds, so this wait has a timeout.
void Scheduler::awaitCallbacks(Lock &lock) {
  const auto areDone = [&] { return callbacks.empty() && !isCallingBack; };
  if (!areDone() && !isCallbackThread && startCallbacks())
    sleepUntil(lock, areDone, 50ms);
}

void Scheduler::wait(Task &task) {
  Lock lock(mutex);
  helpUntil(task.stream, &task, lock, [&] { return task.finished(); });
  // A wait implies a flush, of the later tasks too.
  if (task.stream && !task.stream->unfinished.empty())
    flushLocked();
  awaitCallbacks(lock);
}

void Scheduler::finish(Stream &stream) {
  Lock lock(mutex);
  helpUntil(&stream, nullptr, lock, [&, last = submitted] {
    return stream.unfinished.empty() || stream.unfinished.front().sequence > last;
  });
  awaitCallbacks(lock);
}

int Scheduler::takeFailure(Stream &stream) {
  const Lock lock(mutex);
  return std::exchange(stream.failure, Task::complete);
}

bool Scheduler::signal(Task &event, int status) {
  const Lock lock(mutex);
  if (event.finished())
    return false;
  complete(event, status);
  flushLocked();
  return true;
}

void Scheduler::flush() {
  const Lock lock(mutex);
  flushLocked();
}

void Scheduler::flushLocked() {
  isFlushed = unfinished != 0;
  wakeServer();
  if (needsCallbackThread)
    startCallbacks();
}

bool Scheduler::start() {
  const Lock lock(mutex);
  if (servers == 0)
    startServer();
  return servers != 0;
}

/// A server that starts a task wakes the next one in turn.
void Scheduler::wakeServer() {
  if (!hasTaskForServers())
    return;
  if (idleServers != 0)
    tasksDue.notify_one();
  else if (servers < cores + mostExtraServers)
    startServer();
}

void Scheduler::startServer() {
  if (startDetached([this] { serveTasks(); })) {
    ++servers;
    ++idleServers;
  }
}

void Scheduler::serveTasks() {
  for (Lock lock(mutex);;) {
    tasksDue.wait(lock, [&] { return hasTaskForServers(); });
    const auto hasChanged = [&, seen = served] {
      return !hasTaskForServers() || runningCount < cores || served != seen;
    };
    if (runningCount >= cores &&
        tasksDue.wait_for(lock, patience * (runningCount - cores + 1), hasChanged))
      continue;
    ++served;
    --idleServers;
    execute(ready.front(), lock);
    ++idleServers;
  }
}

bool Scheduler::addCallback(Task &task, int status, unique_function<void(int)> function) {
  const Lock lock(mutex);
  if (!startCallbacks())
    return false;
  task.callbacks.push_back({status, std::move(function)});
  collectCallbacks(task);
  // Many programs wait for a callback without the flush that it requires.
  flushLocked();
  return true;
}

void Scheduler::callOutsideTasks(Callback callback) {
  if (currentTask)
    if (const Lock lock(mutex); startCallbacks()) {
      callbacks.push_back(std::move(callback));
      callbacksDue.notify_one();
      return;
    }
  callback();
}

bool Scheduler::startCallbacks() {
  needsCallbackThread = true;
  if (!hasCallbackThread)
    hasCallbackThread = startDetached([this] { serveCallbacks(); });
  return hasCallbackThread;
}

void Scheduler::serveCallbacks() {
  isCallbackThread = true;
  for (Lock lock(mutex);;) {
    callbacksDue.wait(lock, [&] { return !callbacks.empty(); });
    Callback callback = std::move(callbacks.front());
    callbacks.pop_front();
    isCallingBack = true;
    lock.unlock();
    callback();
    callback = nullptr;
    lock.lock();
    isCallingBack = false;
    wakeWaiters();
  }
}

/// Threads are started again when they are needed, since the child may only want to `exec`.
void Scheduler::forgetOtherThreads() {
  // The old ones count waiters that will never wake, so they must not even be destroyed.
  std::construct_at(&tasksDue);
  std::construct_at(&callbacksDue);
  waiters.clear();
  servers = idleServers = 0;
  hasCallbackThread = isCallingBack = isCallbackThread;
  // What such a task holds is in an unknown state, so it is never released.
  for (Task &task : make_early_inc_range(running))
    if (&task != currentTask)
      retire(task, Task::interrupted);
}

} // namespace lanewise
