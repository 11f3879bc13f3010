// Streams, and the tasks in them. Each API derives its own queues and events from these.
#pragma once

#include <llvm/ADT/FunctionExtras.h>
#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/simple_ilist.h>

#include <array>
#include <atomic>
#include <vector>

namespace lanewise {

class Stream;

/// The lists that a task can be in: its stream's, and one of the scheduler's.
using InStream = llvm::ilist_tag<struct InStreamTag>;
using InScheduler = llvm::ilist_tag<struct InSchedulerTag>;

/// A command of a stream or, without one, an event that the host completes.
class Task : public llvm::ThreadSafeRefCountedBase<Task>,
             public llvm::ilist_node<Task, InStream>,
             public llvm::ilist_node<Task, InScheduler> {
public:
  /// The status only falls. Any negative one is a failure, and an API may add its own.
  static constexpr int waiting = 3, ready = 2, running = 1, complete = 0;
  /// It was running on another thread when the process forked; or a task that it listed failed.
  static constexpr int interrupted = -5, skipped = -14;

  /// How it is ordered in a stream that is not in order. A marker that lists no task waits for all
  /// earlier ones. So does a barrier, and all later ones wait for it.
  enum class Order : uint8_t { Free, Marker, Barrier };

  /// The stream must outlive the task.
  explicit Task(Stream *stream, Order order = Order::Free)
      : stream(stream), order(order), status(stream ? waiting : ready) {}
  virtual ~Task() = default;

  /// Does the work, unless `skip` is set, and releases what it used. Returns the final status.
  virtual int perform(bool /*skip*/) { return complete; }

  bool finished() const { return status <= complete; }

  Stream *const stream;
  const Order order;
  std::atomic<int> status;
  /// If the stream is timed: when each status was reached, by `Scheduler::now`.
  std::array<uint64_t, waiting + 1> times = {};

private:
  friend class Scheduler;

  struct Dependent {
    Task *task;
    /// Whether it listed this task. A failure propagates only along such edges.
    bool listed;
  };
  struct StatusCallback {
    int status;
    llvm::unique_function<void(int)> function;
  };

  uint64_t sequence = 0;
  unsigned unfinishedDependencies = 0;
  bool dependencyFailed = false;
  /// A thread has taken it. If that is only to skip it, its status stays `ready` meanwhile.
  bool isStarted = false;
  /// It waits for every earlier task of its stream.
  bool followsAll = false;
  llvm::SmallVector<Dependent, 1> dependents;
  std::vector<StatusCallback> callbacks;
};

class Stream {
public:
  Stream(bool isInOrder, bool isTimed) : isInOrder(isInOrder), isTimed(isTimed) {}

  const bool isInOrder, isTimed;

private:
  friend class Scheduler;

  /// The tasks that have not finished, oldest first.
  llvm::simple_ilist<Task, InStream> unfinished;
  size_t unfinishedCount = 0;
  /// That count when a submission last gave up waiting for it to fall, or 0.
  size_t stalledAt = 0;
  /// The latest barrier, until it finishes.
  Task *barrier = nullptr;
  /// The status of a task that failed, until `Scheduler::takeFailure`.
  int failure = Task::complete;
};

} // namespace lanewise
