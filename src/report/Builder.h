// Groups the analysis's verdicts on instructions into facts about source lines.
#pragma once

#include "report/Report.h"

namespace lanewise::report {

/// What a report is to hold.
struct Selection {
  /// Whether to add explanations. They take most of the time, and not every format shows them.
  bool explains = true;
  /// If it is given, the report has only this line.
  std::optional<unsigned> line;
  /// The end of the path of that line's file. Empty means the file that was compiled.
  std::string file;
  /// If it is given, the report has only the worst value of this name, which has no `%`.
  std::string value;
};

/// `options` are those that `uniformity` was computed with.
FunctionReport buildReport(const Uniformity &uniformity, const UniformityOptions &options,
                           const source_model::SourceMap &map, source_model::Sources &sources,
                           const Selection &selection);

} // namespace lanewise::report
