// The kernels and the data of an executable program binary, for a host that loads whole programs.
#pragma once

#include "compiler/Binary.h"
#include "exec/cpu/LoadedKernel.h"
#include "target/cpu/Prepare.h"

namespace lanewise {

/// A kernel, and what a host may ask about it.
struct BuiltKernel {
  Signature signature;
  /// For each parameter, such as `restrict const`.
  std::vector<std::string> typeQualifiers;
  /// As the source would spell them: `reqd_work_group_size(8,1,1)`.
  std::string attributes;
  std::optional<unsigned> requiredSubgroupSize;
  cpu::MemoryUse memory;
  std::unique_ptr<LoadedKernel> code;
};

struct LoadedProgram {
  std::vector<BuiltKernel> kernels;
  /// Null if the kernels share no variable.
  std::shared_ptr<const DataSegment> data;
};

/// Reports all of the program's errors. Machine code is generated at a kernel's first launch.
/// `source` is the program's text if that is known, for the reports of a watch.
llvm::Expected<LoadedProgram> loadProgram(const Binary &executable, const Cache &cache,
                                          llvm::StringRef source);

} // namespace lanewise
