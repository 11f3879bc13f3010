// Runs the launches of an instrumented kernel, and keeps its journal.
#pragma once

#include "monitor/Journal.h"
#include "runtime/Launcher.h"

namespace lanewise::monitor {

/// Thread-safe.
class Monitor {
public:
  Monitor(Watch watch, probe::Plan plan, KernelDescription kernel)
      : plan(std::move(plan)), watch(std::move(watch)), kernel(std::move(kernel)) {}

  const probe::Plan plan;

  using Time = llvm::Expected<std::chrono::nanoseconds>;

  /// Calls `run` with a launcher that gives each work-group a channel, as the argument that follows
  /// `arguments`. `range` is that of the whole launch, and has its local size.
  Time launch(const NDRange &range, const Signature &signature,
              llvm::ArrayRef<LaunchArgument> arguments, const Launcher &launcher,
              llvm::function_ref<Time(const Launcher &)> run);

private:
  const Watch watch;
  const KernelDescription kernel;
  /// For `journal`, which the first launch creates.
  ForkSafeMutex mutex;
  std::unique_ptr<Journal> journal;
};

} // namespace lanewise::monitor
