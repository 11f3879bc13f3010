// A kernel of a loaded program. It takes any launch, and cuts one with partial groups into parts.
#pragma once

#include "exec/cpu/CpuKernel.h"
#include "transform/PartialGroups.h"

#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// What variants are compiled from.
struct PreparedCode {
  std::string bitcode;
  cpu::KernelTraits traits;

  /// `module` comes from `prepareForCpu`.
  static PreparedCode of(llvm::Module &module, const llvm::TargetMachine &machine);
};

/// An object file for `DataSegment::load`. Empty if the program has no such data.
llvm::Expected<std::string> compileProgramData(const llvm::Module &program,
                                               llvm::TargetMachine &machine);

/// Thread-safe.
class LoadedKernel {
public:
  /// A launch whose first variants have been compiled.
  class ReadyLaunch {
    friend LoadedKernel;

    struct Part {
      NDRange range;
      PlannedLaunch planned;
      std::array<Size3, wholeLaunchFacts> facts;
    };
    llvm::SmallVector<Part, 1> parts;
    CpuKernel *code = nullptr;
  };

  /// Prepares the kernel for a part of a launch. It is called when the first one needs that.
  using PartPreparer = std::function<llvm::Expected<PreparedCode>()>;

  LoadedKernel(const Signature &signature, PreparedCode code, PartPreparer preparePart,
               const CpuOptions &options, const Cache &cache,
               const std::shared_ptr<const DataSegment> &data);

  /// `range` must have its local size. Of the arguments' buffers, this uses only the addresses.
  llvm::Expected<ReadyLaunch> plan(const NDRange &range, llvm::ArrayRef<LaunchArgument> arguments,
                                   CompileRunner runner);
  /// Takes the same arguments as `plan` did. Returns how long the work-items took.
  llvm::Expected<std::chrono::nanoseconds>
  run(ReadyLaunch &launch, llvm::ArrayRef<LaunchArgument> arguments, const LaunchHost &host);

private:
  llvm::Expected<CpuKernel *> codeForParts(CompileRunner runner);

  CpuKernel whole;
  std::function<llvm::Expected<std::unique_ptr<CpuKernel>>()> loadForParts;
  /// For `forParts`.
  ForkSafeMutex mutex;
  std::unique_ptr<CpuKernel> forParts;
};

} // namespace lanewise
