// Errors as values, each with the place in the user's input that caused it.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Error.h>

#include <string>

namespace lanewise {

/// A place in the user's input. An empty file, or a zero line or column, is unknown.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  bool operator==(const SourceLocation &) const = default;
};

/// Writes `FILE:LINE:COL`, less the parts that are unknown.
llvm::raw_ostream &operator<<(llvm::raw_ostream &out, const SourceLocation &location);

/// An error that prints as `FILE:LINE:COL: error: TEXT`.
class Diagnostic : public llvm::ErrorInfo<Diagnostic> {
public:
  static char ID;

  Diagnostic(SourceLocation location, std::string text)
      : location(std::move(location)), text(std::move(text)) {}

  void log(llvm::raw_ostream &out) const override;
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  SourceLocation location;
  std::string text;
};

llvm::Error errorAt(SourceLocation location, const llvm::Twine &text);

/// An error that belongs to no file, such as one on the command line.
llvm::Error usageError(const llvm::Twine &text);

/// `; did you mean 'NAME'?` if one of the names is near the word, and else nothing.
std::string suggestionFor(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> names);

/// Prints each error on a line of its own. Errors from LLVM get the form of ours.
void printErrors(llvm::Error errors, llvm::raw_ostream &out);

} // namespace lanewise
