// The results of `check`. They do not point into IR, and every string in them is printable UTF-8.
#pragma once

#include "check/Rule.h"
#include "support/Diagnostic.h"

#include <set>
#include <vector>

namespace lanewise::check {

/// The ids of a SPIR-V operand that lacks the NonUniform decoration, and of the access chain that
/// chooses its descriptor.
struct Undecorated {
  uint32_t operand = 0;
  uint32_t chain = 0;

  auto operator<=>(const Undecorated &) const = default;
};

/// A rule's diagnostic. Its notes are the calls that lead to the operation, and then its causes.
struct Finding : Diagnostic {
  using Diagnostic::Diagnostic;
  std::set<Undecorated> undecorated = {};
  /// The branch that causes it, or the place where a barrier is missing. It may have no line.
  SourceLocation root = {};
};

/// Makes the error "KIND 'NAME' was not checked: REASON", where KIND is a word such as "kernel".
Diagnostic notChecked(llvm::StringRef kind, llvm::StringRef name, const Diagnostic &reason);

/// What was checked.
struct Counts {
  /// The files in which everything was checked.
  unsigned files = 0;
  /// A shader's entry point and each instance of a template count as one.
  unsigned kernels = 0;
  /// The functions that were checked on their own, because their files have no kernels.
  unsigned functions = 0;
};

/// The results for one file, or for all the files of a run.
struct Results : Counts {
  std::vector<Finding> findings;
  /// Why a file was not checked or, if the error names a function, that part of it.
  std::vector<Diagnostic> errors;

  /// How many of the errors name a function.
  size_t uncheckedParts() const;
  /// "1 finding; 5 kernels checked; 2 files checked in full", and a line feed.
  void writeSummary(llvm::raw_ostream &out) const;
};

/// "1 finding", "2 findings".
std::string counted(size_t count, llvm::StringRef noun);

/// Sorts by place. Of those that share a rule and a place, it keeps the first error, or else the
/// first warning.
void mergeFindings(std::vector<Finding> &findings);

/// Of the findings that share a rule, a level and a root, the first stays, and the others become
/// notes of it.
std::vector<Finding> grouped(llvm::ArrayRef<Finding> findings);

/// Returns the finding's source line without white space, which identifies it across edits.
std::string fingerprintOf(const Diagnostic &finding);

} // namespace lanewise::check
