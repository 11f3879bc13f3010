// The findings of `check` on the page of `analyze`: a list at the top, and a box below each line.
#pragma once

#include "report/Report.h"
#include "support/Diagnostic.h"

namespace lanewise::report {

class HtmlFindings {
public:
  static const llvm::StringRef style;

  HtmlFindings(const Report &report, llvm::ArrayRef<Diagnostic> findings);

  /// Writes nothing if there is no finding.
  void writeOverview(llvm::raw_ostream &out) const;
  /// Returns the HTML that follows a line of the function with that index.
  std::string below(size_t section, SourceLine place) const;

private:
  using Slot = std::pair<size_t, SourceLine>;

  llvm::ArrayRef<Diagnostic> findings;
  /// For each finding, the line that it follows, unless the page does not show that line.
  std::vector<std::optional<Slot>> slots;
};

} // namespace lanewise::report
