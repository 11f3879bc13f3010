#include "api/opencl/Scheduler.h"

#include "api/opencl/Guest.h"
#include "api/opencl/Platform.h"
#include "support/Assert.h"
#include "support/Diagnostic.h"

#include <pthread.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace lanewise::opencl {
namespace {

/// An enqueue that finds more unfinished commands than this runs half of them, to bound memory.
constexpr size_t backlog = 1024;

/// The command that this thread is performing, if any.
thread_local Event *currentCommand = nullptr;

bool orphaned = false;

} // namespace

cl_int refuseAfterFork(const Context &context) {
  return context.report(
      CL_OUT_OF_RESOURCES,
      usageError("a child of fork cannot use the driver once its parent has made a command queue"));
}

Scheduler &Scheduler::get() {
  // Never destroyed: its threads sleep until the process ends.
  static Scheduler &instance = *new Scheduler;
  return instance;
}

bool Scheduler::start() {
  const Lock lock(mutex);
  if (!servingCommands) {
    pthread_atfork(nullptr, nullptr, [] { orphaned = true; });
    servingCommands = startThread([this] { serveCommands(); });
  }
  return servingCommands;
}

bool Scheduler::isOrphaned() { return orphaned; }

void Scheduler::restartCommand() {
  if (currentCommand->queue->profiles())
    currentCommand->times[CL_RUNNING] = deviceTime();
}

void Scheduler::dependOn(Event &command, Event &dependency, bool listed) {
  if (dependency.finished()) {
    command.dependencyFailed |= listed && dependency.status != CL_COMPLETE;
    return;
  }
  dependency.dependents.push_back({&command, listed});
  ++command.unfinishedDependencies;
}

void Scheduler::submit(Event &command, ArrayRef<Event *> waitList) {
  Queue &queue = *command.queue;
  command.Retain();
  Lock lock(mutex);
  command.sequence = ++submitted;
  setStatus(command, CL_QUEUED);
  for (Event *dependency : waitList)
    dependOn(command, *dependency, true);

  const bool isBarrier = command.type == CL_COMMAND_BARRIER;
  if (queue.inOrder()) {
    if (!queue.unfinished.empty())
      dependOn(command, queue.unfinished.back(), false);
  } else if ((isBarrier || command.type == CL_COMMAND_MARKER) && waitList.empty()) {
    command.followsAll = true;
    for (Event &earlier : reverse(queue.unfinished)) {
      dependOn(command, earlier, false);
      if (earlier.followsAll)
        break;
    }
  } else if (queue.barrier) {
    dependOn(command, *queue.barrier, false);
  }
  if (isBarrier)
    queue.barrier = &command;
  queue.unfinished.push_back(command);
  ++queue.unfinishedCount;
  ++unfinished;
  if (command.unfinishedDependencies == 0)
    makeReady(command);

  // Stop at a command that is not ready: it may wait for a user event that this thread will set.
  if (queue.unfinishedCount > backlog)
    helpUntil(&queue, lock, [&] {
      return queue.unfinishedCount <= backlog / 2 || queue.unfinished.front().status == CL_QUEUED;
    });
}

void Scheduler::setStatus(Event &event, cl_int status) {
  if (event.queue && event.queue->profiles())
    event.times[std::max(status, CL_COMPLETE)] = deviceTime();
  event.status.store(status, std::memory_order_release);
  collectCallbacks(event);
}

void Scheduler::collectCallbacks(Event &event) {
  const cl_int status = event.status;
  erase_if(event.callbacks, [&](EventCallback callback) {
    if (status > callback.status)
      return false;
    if (status < CL_COMPLETE)
      callback.status = status;
    callbacks.emplace_back([held = Ref<Event>(&event), callback] {
      callback.function(held.get(), callback.status, callback.data);
    });
    callbacksDue.notify_one();
    return true;
  });
}

void Scheduler::makeReady(Event &command) {
  LANEWISE_ASSERT(command.status == CL_QUEUED, "a command becomes ready only once");
  setStatus(command, CL_SUBMITTED);
  ready.push_back(command);
  if (flushed)
    commandsDue.notify_one();
}

void Scheduler::complete(Event &event, cl_int status) {
  setStatus(event, status);
  for (const auto [command, listed] : event.dependents) {
    command->dependencyFailed |= listed && status != CL_COMPLETE;
    if (--command->unfinishedDependencies == 0)
      makeReady(*command);
  }
  event.dependents.clear();
  progress.notify_all();
}

void Scheduler::execute(Event &command, Lock &lock) {
  LANEWISE_ASSERT(command.unfinishedDependencies == 0, "a command runs after its dependencies");
  const bool skip = command.dependencyFailed;
  ready.remove(command);
  if (!skip)
    setStatus(command, CL_RUNNING);
  lock.unlock();
  currentCommand = &command;
  const cl_int code = command.perform(skip);
  currentCommand = nullptr;
  lock.lock();

  Queue &queue = *command.queue;
  if (code != CL_SUCCESS)
    queue.failure = code;
  if (queue.barrier == &command)
    queue.barrier = nullptr;
  queue.unfinished.remove(command);
  --queue.unfinishedCount;
  if (--unfinished == 0)
    flushed = false;
  complete(command, skip ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : code);

  lock.unlock();
  command.Release();
  lock.lock();
}

void Scheduler::flushLocked() {
  flushed = unfinished != 0;
  if (!ready.empty())
    commandsDue.notify_one();
}

void Scheduler::flush() {
  if (orphaned)
    return;
  const Lock lock(mutex);
  flushLocked();
}

void Scheduler::helpUntil(const Queue *queue, Lock &lock, function_ref<bool()> done) {
  while (!done()) {
    const auto next = find_if(ready, [&](const Event &command) { return command.queue == queue; });
    if (next != ready.end() && hasStackForKernels()) {
      execute(*next, lock);
    } else {
      flushLocked();
      progress.wait(lock);
    }
  }
}

/// Programs assume that callbacks have run when a wait returns. The specification does not promise
/// it, and a callback may need a lock that the waiting thread holds, so this wait has a timeout.
void Scheduler::awaitCallbacks(Lock &lock) {
  progress.wait_for(lock, 50ms, [&] { return callbacks.empty(); });
}

void Scheduler::wait(Event &event) {
  Lock lock(mutex);
  helpUntil(event.queue.get(), lock, [&] { return event.finished(); });
  // A wait implies a flush, of the later commands too.
  if (event.queue && !event.queue->unfinished.empty())
    flushLocked();
  if (!callbacks.empty())
    awaitCallbacks(lock);
}

void Scheduler::finish(Queue &queue) {
  Lock lock(mutex);
  helpUntil(&queue, lock, [&, last = submitted] {
    return queue.unfinished.empty() || queue.unfinished.front().sequence > last;
  });
  if (!callbacks.empty())
    awaitCallbacks(lock);
}

cl_int Scheduler::takeFailure(Queue &queue) {
  const Lock lock(mutex);
  return std::exchange(queue.failure, CL_SUCCESS);
}

cl_int Scheduler::finishUserEvent(Event &event, cl_int status) {
  if (orphaned)
    return refuseAfterFork(*event.context);
  Lock lock(mutex);
  if (event.finished())
    return CL_INVALID_OPERATION;
  complete(event, status);
  flushLocked();
  return CL_SUCCESS;
}

bool Scheduler::startCallbacks() {
  if (!servingCallbacks)
    servingCallbacks = startThread([this] { serveCallbacks(); });
  return servingCallbacks;
}

void Scheduler::callOutsideCommands(Callback callback) {
  if (currentCommand)
    if (const Lock lock(mutex); startCallbacks()) {
      callbacks.push_back(std::move(callback));
      callbacksDue.notify_one();
      return;
    }
  callback();
}

cl_int Scheduler::addCallback(Event &event, const EventCallback &callback) {
  if (orphaned)
    return refuseAfterFork(*event.context);
  const Lock lock(mutex);
  if (!startCallbacks())
    return CL_OUT_OF_HOST_MEMORY;
  event.callbacks.push_back(callback);
  collectCallbacks(event);
  // Many programs wait for a callback without the clFlush that the specification requires.
  flushLocked();
  return CL_SUCCESS;
}

void Scheduler::serveCommands() {
  for (Lock lock(mutex);;) {
    commandsDue.wait(lock, [&] { return flushed && !ready.empty(); });
    execute(ready.front(), lock);
  }
}

void Scheduler::serveCallbacks() {
  for (Lock lock(mutex);;) {
    callbacksDue.wait(lock, [&] { return !callbacks.empty(); });
    Callback callback = std::move(callbacks.front());
    lock.unlock();
    callback();
    callback = nullptr;
    lock.lock();
    callbacks.pop_front();
    progress.notify_all();
  }
}

} // namespace lanewise::opencl
