// From the journals of a run to the findings of `lanewise sanitize`.
#pragma once

#include "check/Finding.h"
#include "monitor/Journal.h"

namespace lanewise::findings {

/// `files` stays zero, and `kernels` counts those that were launched.
struct Results : check::Results {
  uint64_t launches = 0;
  /// The most that a launch has needed.
  uint64_t shadowBytes = 0;
};

/// Findings with the same rule and lines become one, whichever kernel or process had them.
llvm::Expected<Results> collect(llvm::ArrayRef<monitor::JournalContents> journals,
                                probe::Request request, const check::RuleLevels &levels);

} // namespace lanewise::findings
