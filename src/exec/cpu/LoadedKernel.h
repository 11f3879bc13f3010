// A kernel of a loaded program. It takes any launch, and cuts one with partial groups into parts.
#pragma once

#include "compiler/CpuPipeline.h"
#include "exec/cpu/CpuKernel.h"
#include "monitor/Monitor.h"
#include "target/cpu/Prepare.h"
#include "transform/PartialGroups.h"

#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// What variants are compiled from.
struct PreparedCode {
  std::string bitcode;
  cpu::KernelTraits traits;
  cpu::MemoryUse memory;
  /// If the code is instrumented: its probes, and the kernel IR that it was made from.
  probe::Plan probes;
  std::string original;

  static llvm::Expected<PreparedCode> of(const llvm::Function &kernel, llvm::TargetMachine &machine,
                                         probe::Request request, const PassOptions &options = {},
                                         CpuPreparation wanted = {});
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
    NDRange range;
  };

  /// Prepares the kernel for a part of a launch. It is called when the first one needs that.
  using PartPreparer = std::function<llvm::Expected<PreparedCode>()>;

  /// The code must have been prepared for `watch`. `source` is the text of an OpenCL program.
  LoadedKernel(const Signature &signature, PreparedCode code, PartPreparer preparePart,
               const CpuOptions &options, const Cache &cache,
               const std::shared_ptr<const DataSegment> &data, const Watch &watch,
               llvm::StringRef source = "");

  /// `range` must have its local size. Of the arguments' buffers, this uses only the addresses.
  llvm::Expected<ReadyLaunch> plan(const NDRange &range, llvm::ArrayRef<LaunchArgument> arguments,
                                   CompileRunner runner);
  /// Takes the same arguments as `plan` did. Returns how long the work-items took.
  llvm::Expected<std::chrono::nanoseconds>
  run(const ReadyLaunch &launch, llvm::ArrayRef<LaunchArgument> arguments, const LaunchHost &host);

private:
  llvm::Expected<CpuKernel *> codeForParts(CompileRunner runner);
  llvm::Expected<ReadyLaunch>
  planParts(const NDRange &range, llvm::ArrayRef<LaunchArgument> arguments, CompileRunner runner);
  llvm::Expected<std::chrono::nanoseconds> runParts(const ReadyLaunch &launch,
                                                    llvm::ArrayRef<LaunchArgument> arguments,
                                                    const LaunchHost &host);

  /// Null unless the code is instrumented, and then takes a channel after these parameters.
  const std::unique_ptr<monitor::Monitor> monitor;
  const Signature signature;
  CpuKernel whole;
  std::function<llvm::Expected<std::unique_ptr<CpuKernel>>()> loadForParts;
  /// For `forParts`.
  ForkSafeMutex mutex;
  std::unique_ptr<CpuKernel> forParts;
};

} // namespace lanewise
