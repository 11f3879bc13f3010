// What the steps of one build share: the options, the toolkit, temporary files and the host's
// tools.
#pragma once

#include "nvcc-flags/Options.h"

namespace lanewise::nvcc {

/// The failure of a tool that has printed its own messages.
struct ReportedFailure : llvm::ErrorInfo<ReportedFailure> {
  static inline char ID;
  void log(llvm::raw_ostream &) const override {}
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

class Session {
public:
  /// `toolkit` is the folder that holds `bin`, `include` and `lib64`.
  Session(Options options, std::string toolkit);
  ~Session();
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;

  const Options options;
  const std::string toolkit;

  /// Creates an empty file, which lasts as long as the session.
  llvm::Expected<std::string> temporaryFile(llvm::StringRef extension);

  /// The command that compiles C and C++ files, and links.
  std::string hostCompiler() const;
  /// The flags for macros and headers that every source gets.
  Words preprocessorFlags() const;
  /// The folders in which the compiler named by `-ccbin` finds headers, as flags for clang. Those
  /// of a wrapper such as `mpicxx` are needed for CUDA files too.
  llvm::Expected<Words> hostCompilerFolders();
  /// The flags that say where libraries are, ours first.
  Words libraryFlags() const;

  /// With `-v`, prints a step as nvcc does. Returns whether the step is to be carried out.
  bool announce(llvm::ArrayRef<std::string> command) const;
  /// Runs a program from the PATH. If `log` is not empty, it gets the program's standard error.
  llvm::Error run(llvm::ArrayRef<std::string> command, llvm::StringRef log = {}) const;

private:
  Words temporaryFiles;
};

/// The words as a shell would need them.
std::string commandLine(llvm::ArrayRef<std::string> words);

} // namespace lanewise::nvcc
