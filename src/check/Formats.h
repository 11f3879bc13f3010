// The sinks for the formats json and sarif of `check`, which docs/check.md describes. Each takes a
// diagnostic that has a rule as a finding, and any other as a reason why something was not checked.
#pragma once

#include "check/Finding.h"

#include <llvm/Support/JSON.h>

namespace lanewise::check {

class JsonSink final : public DiagnosticSink {
public:
  void report(const Diagnostic &diagnostic) override;
  /// Adds the root of a finding of `check`.
  void report(const Finding &finding);
  llvm::json::Value finish(const Counts &counts);

private:
  llvm::json::Array findings, errors;
};

class SarifSink final : public DiagnosticSink {
public:
  explicit SarifSink(llvm::ArrayRef<const Rule *> rules = allRules()) : rules(rules) {}

  void report(const Diagnostic &diagnostic) override;
  llvm::json::Value finish(const Counts &counts);

private:
  llvm::ArrayRef<const Rule *> rules;
  llvm::json::Array results, notifications;
  /// Tells apart the findings that have the same fingerprint.
  llvm::StringMap<unsigned> occurrences;
};

} // namespace lanewise::check
