// Optimization remarks: what the vectorizer did with a kernel, as `lanewise analyze` reports it.
#pragma once

#include "support/Diagnostic.h"

#include <vector>

namespace lanewise {

struct SimdRemark {
  SourceLocation place;
  /// `gather`, `scatter`, `masked loop` or `lane by lane`.
  llvm::StringRef kind;
  std::string reason;
  /// Whether this is only the slow path behind a run-time test.
  bool isFallback = false;
};

struct SimdRemarks {
  std::string processor;
  /// 0 if the kernel does not compile for a CPU.
  unsigned width = 0;
  std::string reason;
  /// A sentence for each other choice about the order of work-items.
  std::vector<std::string> choices;
  std::vector<SimdRemark> remarks;
};

} // namespace lanewise
