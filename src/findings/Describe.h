// Puts a record of the sanitizer into words.
#pragma once

#include "findings/Observed.h"
#include "findings/Rules.h"

namespace lanewise::findings {

/// A sentence about a place in a kernel, which is null if it is not known.
struct Remark {
  const llvm::DILocation *location;
  std::string text;
};

struct Description {
  /// Null if the record says that something was not checked.
  const check::Rule *rule;
  Remark main;
  /// The other access of a race, the other barrier, or where an unset value came from.
  std::optional<Remark> other = std::nullopt;
  std::string hint = {};
  /// Whether findings at one line differ by their `other` lines.
  bool isAboutPair = false;
  /// The record's object is the one that the finding concerns.
  bool isAboutObject = true;
};

Description describe(const monitor::Record &record, const InstrumentedKernel &kernel);

} // namespace lanewise::findings
