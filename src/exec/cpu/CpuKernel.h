// One kernel on this CPU. For each launch it picks a variant, and it times others against that.
#pragma once

#include "exec/cpu/Tuner.h"
#include "exec/cpu/Variants.h"
#include "runtime/Launcher.h"

#include <set>

namespace lanewise {

/// A launch whose first variant has been compiled.
struct PlannedLaunch {
  using ClassEntry = std::pair<const LaunchClass, Tuner>;

  /// Null if no work-item has anything to do.
  ClassEntry *entry = nullptr;
  cpu::Box box;
  double estimatedWork = 0;
  Size3 lineStart = {};
};

/// What a launch needs from the program that it runs in.
struct LaunchHost {
  Launcher launcher;
  CompileRunner runner;
  /// Called if the launch had to compile before its first work-item could start.
  llvm::function_ref<void()> startsLate = nullptr;
};

/// Thread-safe.
class CpuKernel {
public:
  /// `bitcode` holds a module from `prepareForCpu`, and `traits` are those of its kernel.
  CpuKernel(Signature signature, cpu::KernelTraits traits, std::string bitcode, CpuOptions options,
            Cache cache, std::shared_ptr<const DataSegment> data)
      : signature(std::move(signature)), traits(std::move(traits)),
        variants(this->signature.name, std::move(bitcode), std::move(options), std::move(cache),
                 std::move(data)) {}

  /// `range` must have its local size, and no partial groups. Of the arguments' buffers, this uses
  /// only the addresses.
  llvm::Expected<PlannedLaunch> plan(const NDRange &range, llvm::ArrayRef<LaunchArgument> arguments,
                                     CompileRunner runner);
  /// Takes the same range and arguments as `plan` did. Returns how long the work-items took.
  llvm::Expected<std::chrono::nanoseconds> run(const PlannedLaunch &launch, const NDRange &range,
                                               llvm::ArrayRef<LaunchArgument> arguments,
                                               const LaunchHost &host);

private:
  /// A piece of a launch, and the variant that gets it.
  struct Turn {
    cpu::Box box;
    cpu::Plan plan;
    cpu::Specialization assumed;
    bool isChallenger = false;
    /// How long it is expected to take.
    double seconds = 0;
    /// The work-items of each row that come before the first whole vector.
    uint64_t margin = 0;
  };

  PlannedLaunch::ClassEntry &entryFor(LaunchFacts &facts);
  static Turn turnFor(const PlannedLaunch &launch, const cpu::Plan &plan, const cpu::Box &box);
  llvm::Expected<LaunchCode> codeFor(Turn &turn, CompileRunner runner);
  Turn nextTurn(const PlannedLaunch &launch, const cpu::Box &rest, const Size3 &local,
                unsigned threads, bool tunes);
  void endTurn(PlannedLaunch::ClassEntry &entry, uint64_t items, uint64_t launchItems,
               std::chrono::nanoseconds time);
  void explain(const llvm::Twine &text) const;

  const Signature signature;
  const cpu::KernelTraits traits;
  Variants variants;
  /// For what follows.
  ForkSafeMutex mutex;
  std::map<LaunchClass, Tuner> classes;
  /// Those that have had code of their own from the start.
  std::set<Size3> localSizes;
};

} // namespace lanewise
