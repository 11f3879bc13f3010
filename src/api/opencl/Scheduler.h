// Decides when each command runs, and on which thread.
//
// A command is ready once its dependencies have finished. A host thread that waits runs the ready
// commands of its queue itself, so that an enqueue and a wait cost no change of thread. After a
// flush, the device's thread runs them too. Event callbacks have a third thread, on which the host
// holds no locks.
#pragma once

#include "api/opencl/Queue.h"

#include <llvm/ADT/FunctionExtras.h>

#include <condition_variable>
#include <deque>

namespace lanewise::opencl {

/// The result of a call that needs the scheduler while `Scheduler::isOrphaned`.
cl_int refuseAfterFork(const Context &context);

class Scheduler {
public:
  static Scheduler &get();

  /// Starts the device's thread if it is not running yet. Returns false if that fails.
  bool start();

  /// Whether this process was forked after the device's thread had started. The child has no such
  /// thread, and the mutex may be locked forever, so it must not use the scheduler.
  static bool isOrphaned();

  /// Moves the start of the command that this thread performs to now, as far as profiling tells. It
  /// is for a command that had to compile before it could begin its work.
  static void restartCommand();

  void submit(Event &command, llvm::ArrayRef<Event *> waitList);
  void flush();
  void wait(Event &event);
  /// Waits for the commands that the queue has now.
  void finish(Queue &queue);
  /// Returns and clears the error code of a failed command of the queue.
  cl_int takeFailure(Queue &queue);

  cl_int finishUserEvent(Event &event, cl_int status);
  cl_int addCallback(Event &event, const EventCallback &callback);

  using Callback = llvm::unique_function<void()>;
  /// Calls `callback` now, or on the callback thread if this thread is running a command. A command
  /// may run inside an enqueue while the host holds a lock, and the callback may enqueue too.
  void callOutsideCommands(Callback callback);

private:
  using Lock = std::unique_lock<std::mutex>;

  void dependOn(Event &command, Event &dependency, bool listed);
  void setStatus(Event &event, cl_int status);
  void collectCallbacks(Event &event);
  void makeReady(Event &command);
  void complete(Event &event, cl_int status);
  void execute(Event &command, Lock &lock);
  void flushLocked();
  void helpUntil(const Queue *queue, Lock &lock, llvm::function_ref<bool()> done);
  void awaitCallbacks(Lock &lock);
  bool startCallbacks();
  void serveCommands();
  void serveCallbacks();

  /// Guards the members below, and the private members of all events and queues. No object may be
  /// destroyed while it is held, because destructors call the host's callbacks.
  std::mutex mutex;
  std::condition_variable progress;
  std::condition_variable commandsDue;
  std::condition_variable callbacksDue;

  llvm::simple_ilist<Event, Ready> ready;
  uint64_t submitted = 0;
  uint64_t unfinished = 0;
  /// Set from a flush until no command is unfinished. Only then does the device's thread run any.
  bool flushed = false;
  bool servingCommands = false;

  /// The pending callbacks. The first is removed only after it has run, so that waits can see it.
  std::deque<Callback> callbacks;
  bool servingCallbacks = false;
};

} // namespace lanewise::opencl
