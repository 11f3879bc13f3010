// Errors, warnings and findings about the user's input, and the sinks that receive them.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace lanewise {

/// A place in the user's input. An empty file, or a zero line or column, is unknown. The
/// column counts bytes, from 1.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  bool operator==(const SourceLocation &) const = default;
};

/// Writes `FILE:LINE:COL`, less the parts that are unknown.
llvm::raw_ostream &operator<<(llvm::raw_ostream &out, const SourceLocation &location);

/// A message with a location: a diagnostic's own, or one of its notes.
struct Note {
  SourceLocation location;
  std::string text;
  /// The line at that place, if it is to be shown.
  std::string sourceLine = {};
};

struct SuggestedFix {
  /// The fix in words. It may be empty if there is an edit.
  std::string hint;
  /// If `begin` has a line, the text from there up to `end` is to become `replacement`.
  SourceLocation begin = {}, end = {};
  std::string replacement = {};
};

enum class Severity : uint8_t { Warning, Error };

/// A warning, a finding or an error. One that ends an operation is returned as an `llvm::Error`.
class Diagnostic : public llvm::ErrorInfo<Diagnostic>, public Note {
public:
  static char ID;

  Diagnostic(SourceLocation location, std::string text, Severity severity = Severity::Error)
      : Note{std::move(location), std::move(text)}, severity(severity) {}

  llvm::StringRef severityName() const { return severity == Severity::Error ? "error" : "warning"; }
  /// Writes `FILE:LINE:COL: SEVERITY: TEXT`.
  void log(llvm::raw_ostream &out) const override;
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  Severity severity;
  /// Just past the range that starts at `location`, if that is known.
  SourceLocation end;
  /// The name of the rule that found it, or empty.
  llvm::StringRef rule;
  /// The kernel or function that it is about, or empty.
  std::string function;
  /// For a finding of the sanitizer, how often it happened.
  uint64_t count = 0;
  std::vector<Note> notes;
  SuggestedFix fix;
};

class DiagnosticSink {
public:
  virtual ~DiagnosticSink() = default;
  virtual void report(const Diagnostic &diagnostic) = 0;
  /// An error from LLVM becomes a diagnostic without a place.
  void reportErrors(llvm::Error errors);
};

/// Writes as a compiler does, and in colour if the stream has it enabled.
class TextSink final : public DiagnosticSink {
public:
  explicit TextSink(llvm::raw_ostream &out) : out(out) {}
  void report(const Diagnostic &diagnostic) override;

private:
  llvm::raw_ostream &out;
};

struct DiagnosticList final : DiagnosticSink {
  void report(const Diagnostic &diagnostic) override { diagnostics.push_back(diagnostic); }

  std::vector<Diagnostic> diagnostics;
};

llvm::Error errorAt(SourceLocation location, const llvm::Twine &text);

/// An error that belongs to no file, such as one on the command line.
llvm::Error usageError(const llvm::Twine &text);

/// `; did you mean 'NAME'?` if one of the names is near the word, and else nothing.
std::string suggestionFor(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> names);

inline void printErrors(llvm::Error errors, llvm::raw_ostream &out) {
  TextSink(out).reportErrors(std::move(errors));
}

} // namespace lanewise
