// Runs the work-groups of a launch on all cores.
#pragma once

#include "abi/Launch.h"
#include "runtime/Jit.h"
#include "runtime/ThreadPool.h"

namespace lanewise {

class FaultCatcher;

/// About what it takes to wake the other threads, and to bring data to their caches.
constexpr std::chrono::microseconds briefTime(4);

/// The code that a launch runs. For work-groups, that is `whole` alone.
struct LaunchCode {
  /// For runs, it takes only full vectors, and only as many rows as each lane does at once.
  const LoadedCode *whole = nullptr;
  /// Takes the work-items that `whole` leaves, one row at a time. Either may be null if it would
  /// get none.
  const LoadedCode *edge = nullptr;
  cpu::TileShape tile = {};
  /// `edge` also takes this many work-items at the start of each row.
  uint64_t margin = 0;
  /// The launch is expected to end before other threads could join it. They are called only if not.
  bool isBrief = false;
};

/// Any number of threads may launch at once.
struct Launcher {
  /// Is given a work-group's id, and must call its last operand once. That runs the work-group,
  /// with the argument at some position replaced by a pointer.
  using GroupWrapper = llvm::function_ref<void(const Size3 &, const cpu::LaunchState &,
                                               llvm::function_ref<void(size_t, const void *)>)>;

  ThreadPool &pool;
  /// A launch takes at most this many of the pool's threads, counting the caller's.
  unsigned threads;
  /// If set, a fault in the kernel ends the launch with an error.
  FaultCatcher *faults = nullptr;
  /// If set, it is called for each work-group. It is not called for runs.
  GroupWrapper aroundGroup = nullptr;

  /// Runs the work-items of `box`, and returns how long they took. `range` must have its local
  /// size. Unless the code is for runs, the box must consist of whole work-groups.
  llvm::Expected<std::chrono::nanoseconds> launch(const LaunchCode &code, const NDRange &range,
                                                  const cpu::Box &box, const Signature &signature,
                                                  llvm::ArrayRef<LaunchArgument> arguments) const;
};

} // namespace lanewise
