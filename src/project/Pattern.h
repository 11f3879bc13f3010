// A pattern of files in the settings.
#pragma once

#include <llvm/Support/GlobPattern.h>

#include <memory>
#include <string>

namespace lanewise::project {

/// Paths are relative to the folder of the settings.
class Pattern {
public:
  static llvm::Expected<Pattern> parse(llvm::StringRef text);

  /// A pattern with a slash is compared with the whole path, and any other with its last name.
  bool matches(llvm::StringRef path) const;
  /// Whether it matches the path or a folder above it.
  bool covers(llvm::StringRef path) const;

private:
  /// LLVM's pattern points into this.
  std::shared_ptr<const std::string> text;
  llvm::GlobPattern glob;
  bool isPath = false;
};

} // namespace lanewise::project
