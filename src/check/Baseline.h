// A file of known findings, so that only new ones fail a build.
#pragma once

#include "check/Finding.h"

#include <map>

namespace lanewise::check {

/// It knows a finding by its rule, its file and the text of its line, so lines may move.
class Baseline {
public:
  static llvm::Expected<Baseline> read(llvm::StringRef path);
  static llvm::Error write(llvm::StringRef path, llvm::ArrayRef<Finding> findings);

  /// Each entry accounts for one finding.
  void removeKnown(std::vector<Finding> &findings) const;

private:
  using Key = std::array<std::string, 3>;
  static Key keyOf(const Finding &finding, llvm::StringRef baselinePath);

  std::string path;
  std::map<Key, unsigned> counts;
};

} // namespace lanewise::check
