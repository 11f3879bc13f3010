// Runs kernels under the sanitizer or the profiler, with a folder of its own for the journals.
#pragma once

#include "check/Finding.h"
#include "exec/cpu/Load.h"

namespace lanewise::test {

struct TemporaryWatch : Watch {
  TemporaryWatch(probe::Tool tool, unsigned subgroupSize);
  TemporaryWatch(const TemporaryWatch &) = delete;
  ~TemporaryWatch();

  llvm::Expected<std::unique_ptr<Executable>> load(const llvm::Function &kernel, unsigned threads,
                                                   bool isHasty) const;
  /// `levels` are values of `--level`.
  std::vector<check::Finding> findings(llvm::ArrayRef<std::string> levels) const;
};

} // namespace lanewise::test
