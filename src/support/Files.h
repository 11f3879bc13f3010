// Reading inputs and writing outputs, with errors that name the file.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>

namespace lanewise {

/// Reads a whole file; `-` is standard input.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(llvm::StringRef path);

/// A copy in which each CR without an LF is an LF. Not every parser that we call ends a line at a
/// CR.
std::unique_ptr<llvm::MemoryBuffer> withLineFeeds(const llvm::MemoryBuffer &text);

/// Replaces the file only once `write` has succeeded, so a failure leaves the old one as it was.
/// `-` is standard output.
llvm::Error writeFile(llvm::StringRef path,
                      llvm::function_ref<llvm::Error(llvm::raw_ostream &)> write);

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents);

/// Fails if writing `output` would replace one of the inputs.
llvm::Error checkInputsAreSpared(llvm::StringRef output, llvm::ArrayRef<std::string> inputs);

struct OutputFile {
  llvm::StringRef path;
  llvm::StringRef contents;
};

/// Replaces none of the files until all have been written.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files);

} // namespace lanewise
