// Runs another program on bytes that are in memory.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace lanewise {

struct Subprocess {
  /// One of LLVM's programs. It is found on the PATH, unless this copy of lanewise carries it.
  llvm::StringRef program;
  /// For the error if the program is missing: what needs it, and which Debian package has it.
  llvm::StringRef purpose, package;
  llvm::ArrayRef<llvm::StringRef> flags;
  /// The program's first argument names its input: `-` if this is set, and else a temporary file.
  bool readsStandardInput = false;

  struct Result {
    bool succeeded = false;
    /// Its standard output if it succeeded, else its standard error.
    std::string printed;
    /// The temporary file, which messages may name.
    std::string inputPath;
  };

  /// Errors are blamed on `file`, the user's.
  llvm::Expected<Result> run(llvm::StringRef input, llvm::StringRef file) const;
};

} // namespace lanewise
