// Compares two versions of a buffer, scalar by scalar, and words their differences.
#pragma once

#include "tools/cli/Selection.h"

namespace lanewise {

/// Two finite numbers match if they are within any of these bounds. Integers have only the first.
struct Tolerance {
  double absolute = 0;
  /// A share of the expected value's magnitude.
  double relative = 0;
  /// Steps from one number of the type to the next.
  uint64_t ulps = 0;

  /// `abs=A,rel=R,ulp=N`, or any of the three. A number alone is A.
  static llvm::Expected<Tolerance> parse(llvm::StringRef text);
};

/// One side of a comparison, and the word that stands before its values in a report.
struct Compared {
  const HostArray &array;
  llvm::StringRef label;
};

/// Returns whether the selection matches in the two arrays, which have one size. Otherwise it
/// prints a report, whose first line ends in `circumstance`.
bool compare(const Selection &selection, const Compared &got, const Compared &expected,
             const Tolerance &tolerance, const llvm::Twine &circumstance, llvm::raw_ostream &out);

} // namespace lanewise
