// The devices of `lanewise run`: the flags that choose them, and a kernel loaded on one.
#pragma once

#include "exec/cpu/Load.h"
#include "instrument/TrapWatcher.h"
#include "tools/cli/Command.h"
#include "tools/cli/Watching.h"

namespace lanewise {

/// What every device needs to load a kernel.
struct KernelToLoad {
  const SourceOptions &source;
  const SourceModule &program;
  const llvm::Function &kernel;
  const Signature &signature;
  const PassOptions &passes;
  /// Empty if the launch has partial work-groups.
  std::optional<Size3> localSize;
  /// What the CPU's code is instrumented for.
  const Watch &watch;
  /// If not null, the interpreter puts the races that it finds here.
  std::vector<Diagnostic> *races;
};

struct LoadedKernel {
  std::unique_ptr<Executable> executable;
  /// The executable again, if its kernel has traps.
  const TrapWatcher *traps = nullptr;
};

class Devices {
public:
  void declare(Flags &flags);
  /// Fills `names`. Fails if a flag suits none of those devices.
  llvm::Error choose();

  bool hasDriver() const;
  llvm::Expected<LoadedKernel> load(llvm::StringRef device, const KernelToLoad &given) const;

  /// In the order of `--on`, and never empty.
  llvm::SmallVector<llvm::StringRef, 2> names;
  /// Is 0 unless a flag gives it.
  unsigned subgroupSize = 0;
  CpuOptions cpu;

private:
  llvm::Error checkFlags() const;
  llvm::Expected<std::unique_ptr<Executable>> loadAsSource(const KernelToLoad &given) const;

  std::string list = "cpu";
  std::string deviceName;
  std::string via;
  bool checkUniformity = false;
};

} // namespace lanewise
