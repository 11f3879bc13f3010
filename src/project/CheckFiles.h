// `lanewise check`: finds the files to check, checks their variants in parallel, and merges the
// findings.
#pragma once

#include "project/Project.h"

namespace lanewise::project {

struct CheckOptions : CommonOptions {
  /// Files, and folders in which every source is checked. None means those of the database.
  std::vector<std::string> paths;
  /// Patterns for what to leave out of a folder; they match a name or a whole path.
  std::vector<std::string> excluded;
  /// Zero means one for each processor.
  unsigned jobs = 0;
};

/// Reports how many variants are done. It is called by one thread at a time.
using Progress = llvm::function_ref<void(size_t done, size_t total)>;

/// A file that cannot be checked is one of the results' errors. Only bad options, settings and
/// databases fail.
llvm::Expected<check::Results> checkFiles(const CheckOptions &options, Progress progress);

} // namespace lanewise::project
