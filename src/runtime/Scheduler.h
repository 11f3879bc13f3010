// Decides when each task runs, and on which thread.
//
// A task is ready once its dependencies have finished. A host thread that waits runs the ready
// tasks of its stream itself, so that a launch and a wait cost no change of thread. After a flush,
// or once several tasks are ready together, *servers* run them too. Callbacks have a thread of
// their own, on which the host holds no locks.
#pragma once

#include "runtime/Fork.h"
#include "runtime/Stream.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <condition_variable>
#include <deque>
#include <optional>

namespace lanewise {

class Scheduler {
public:
  /// Servers keep `cores` tasks running. A scheduler cannot be destroyed once it has started one.
  explicit Scheduler(unsigned cores) : cores(cores) {}
  /// The process's own, for its usable cores.
  static Scheduler &get();

  /// In nanoseconds.
  static uint64_t now();
  /// Moves the start of the task that this thread performs to now, as far as its times tell. It is
  /// for a task that had to compile before it could begin its work.
  static void restartTask();

  /// Makes sure that there is a server. Returns false if that fails.
  bool start();

  /// Keeps a reference to the task until it has finished.
  void submit(Task &task, llvm::ArrayRef<Task *> dependencies);
  void flush();
  void wait(Task &task);
  /// Waits for the tasks that the stream has now.
  void finish(Stream &stream);
  /// Returns and clears the status of a task of the stream that has failed.
  int takeFailure(Stream &stream);

  /// Ends a task that has no stream. Returns false if it has ended before.
  bool signal(Task &event, int status);

  /// Once the task has reached `status`, calls `function` with that or with the task's failure.
  /// Returns false if there is no thread for it.
  bool addCallback(Task &task, int status, llvm::unique_function<void(int)> function);
  using Callback = llvm::unique_function<void()>;
  /// Calls `callback` now, or on the callback thread if this thread is performing a task. A task
  /// may run inside a wait while the host holds a lock, which the callback may need.
  void callOutsideTasks(Callback callback);

private:
  using Lock = std::unique_lock<std::mutex>;

  /// A host thread that sleeps until `isDone`.
  struct Waiter : llvm::ilist_node<Waiter> {
    llvm::function_ref<bool()> isDone;
    std::condition_variable wakes;
  };

  static void dependOn(Task &task, Task &dependency, bool listed);
  static void orderInStream(Task &task, bool listsTasks);
  void setStatus(Task &task, int status);
  void collectCallbacks(Task &task);
  void makeReady(Task &task);
  void complete(Task &task, int status);
  void retire(Task &task, int status);
  void execute(Task &task, Lock &lock);

  void throttle(Stream &stream, Lock &lock);
  Task *readyTaskOf(Stream &stream, Task *awaited, uint64_t last);
  void helpUntil(Stream *stream, Task *awaited, Lock &lock, llvm::function_ref<bool()> isDone);
  void sleepUntil(Lock &lock, llvm::function_ref<bool()> isDone,
                  std::optional<std::chrono::milliseconds> timeout = std::nullopt);
  void wakeWaiters();
  void awaitCallbacks(Lock &lock);

  void flushLocked();
  bool hasTaskForServers() const { return isFlushed && !ready.empty(); }
  void wakeServer();
  void startServer();
  void serveTasks();
  bool startCallbacks();
  void serveCallbacks();
  void forgetOtherThreads();

  const unsigned cores;

  llvm::simple_ilist<Task, InScheduler> ready, running;
  unsigned runningCount = 0;
  uint64_t submitted = 0, unfinished = 0;
  /// Set from a flush until no task is unfinished. Only then do servers run any.
  bool isFlushed = false;
  llvm::simple_ilist<Waiter> waiters;

  unsigned servers = 0, idleServers = 0;
  /// The number of tasks that servers have started.
  uint64_t served = 0;
  std::condition_variable tasksDue;

  std::deque<Callback> callbacks;
  bool needsCallbackThread = false, hasCallbackThread = false, isCallingBack = false;
  std::condition_variable callbacksDue;

  /// Guards the members above, and the private members of all tasks and streams. No object may be
  /// destroyed while it is held, because destructors call the host's callbacks.
  ForkSafeMutex mutex{[this] { forgetOtherThreads(); }};
};

} // namespace lanewise
