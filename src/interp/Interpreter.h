// The reference interpreter for kernel IR. It shares no code with what it checks.
#pragma once

#include "ir/Launch.h"

#include <memory>

namespace lanewise {

struct InterpreterOptions {
  /// Used unless the kernel requires another.
  unsigned subgroupSize = defaultSubgroupSize;
};

/// The kernel's module must outlive the result.
llvm::Expected<std::unique_ptr<Executable>> interpret(const llvm::Function &kernel,
                                                      const InterpreterOptions &options);

} // namespace lanewise
