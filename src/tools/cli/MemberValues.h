// The value of a selection, such as `scene.origin=1,2,3`, and how it is put into an argument.
#pragma once

#include "tools/cli/Selection.h"

namespace lanewise {

struct MemberValue {
  Selection selection;
  /// One for each scalar of the selection, without any padding.
  HostArray scalars;
  /// Where the last of them ends in the argument, with the padding of its array's element.
  uint64_t end = 0;

  /// Takes a list of numbers, `zeros`, or what `parseBuffer` does. It decides the length of an
  /// array that has none.
  static llvm::Expected<MemberValue> parse(const Selection &selection, llvm::StringRef text);

  /// Fails if the argument is too small.
  llvm::Error storeIn(const HostArray &argument) const;
};

/// Names the first few parts of `whole` that none of the values gives.
std::vector<std::string> partsWithoutValue(const Selection &whole,
                                           llvm::ArrayRef<MemberValue> values);

} // namespace lanewise
