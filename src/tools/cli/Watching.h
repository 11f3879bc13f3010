// What `sanitize`, `profile` and `run` share: a folder for journals, and the reports made from it.
#pragma once

#include "findings/Collect.h"
#include "tools/cli/Command.h"

namespace lanewise {

/// Owns the folder.
class Watching {
public:
  /// `subgroupSize` and `width` are 0 unless the user has given them.
  static llvm::Expected<std::unique_ptr<Watching>>
  start(probe::Tool tool, unsigned subgroupSize = 0, unsigned width = 0);
  ~Watching();

  /// Runs a program under the watch, with our OpenCL driver, and gives its status as a shell would.
  llvm::Expected<int> run(llvm::ArrayRef<std::string> command) const;

  /// These write to standard error if `path` is empty. They fail if no kernel was launched.
  llvm::Expected<ExitStatus> writeFindings(const check::RuleLevels &levels, llvm::StringRef format,
                                           llvm::StringRef path) const;
  llvm::Error writeProfile(llvm::StringRef title, llvm::StringRef format,
                           llvm::StringRef path) const;

  Watch watch;
};

/// Fails now if a report could not be written there after a long run.
llvm::Error checkCanWriteReport(llvm::StringRef path, llvm::ArrayRef<std::string> command);

} // namespace lanewise
