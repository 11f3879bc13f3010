// Ends a launch whose kernel faults or traps, and lets the process go on.
//
// The first catcher installs a signal handler. That takes only the faults of a thread that is
// inside `run`, and passes every other signal on to the handler that it replaced.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <mutex>
#include <optional>
#include <pthread.h>

namespace lanewise {

struct Fault {
  int signal;
  /// For a bad access, what it tried to reach. Null if the processor does not say.
  const void *address;
};

/// One catcher serves all threads of one launch.
class FaultCatcher {
public:
  FaultCatcher();

  /// Calls `work`, unless there has been a fault. A fault abandons it without unwinding, and then
  /// does so on the other threads too, since they may be waiting for this one.
  void run(llvm::function_ref<void()> work);

  /// The first one. No thread may be inside `run`.
  const std::optional<Fault> &fault() const { return first; }

private:
  void stopOthers();

  std::mutex mutex;
  llvm::SmallVector<pthread_t, 32> inside;
  std::optional<Fault> first;
};

} // namespace lanewise
