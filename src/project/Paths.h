// The three spellings of a path: absolute, canonical, and as messages show it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanewise::project {

/// Has no `.` or `..`, and keeps links. A relative path starts at `folder`, or if that is empty at
/// the working directory.
std::string absolutePath(llvm::StringRef path, llvm::StringRef folder = "");

/// Has no links either, so all names of a file give the same. The file need not exist.
std::string canonicalPath(llvm::StringRef path);

/// Is relative if the file is below the working directory, as baselines and SARIF need it.
std::string shownPath(llvm::StringRef path, llvm::StringRef folder = "");

} // namespace lanewise::project
