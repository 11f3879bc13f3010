// From the files and folders that the user names to the files that are compiled.
#pragma once

#include "project/Project.h"

#include <llvm/Support/GlobPattern.h>

namespace lanewise::project {

/// Collects sources. It skips hidden files, and links to folders, which may loop.
class SourceFinder {
public:
  /// The patterns are those of `--exclude`.
  SourceFinder(Project &project, llvm::ArrayRef<llvm::GlobPattern> excluded)
      : project(project), excluded(excluded) {}

  llvm::Error addFolder(const std::string &folder);
  llvm::Error addDatabase(const Database &database);
  /// Adds all that the file's settings cover, and all that its database lists.
  llvm::Error addProjectOf(const std::string &path);

  std::set<std::string> files;
  /// The folders that could not be read.
  std::vector<Diagnostic> errors;

private:
  llvm::Expected<bool> skips(llvm::StringRef path);

  Project &project;
  llvm::ArrayRef<llvm::GlobPattern> excluded;
  /// The settings and databases that were added.
  std::set<const void *> added;
};

struct Selection {
  std::vector<std::string> compiled;
  /// Each wanted file that is checked only through others, with those others.
  std::map<std::string, std::vector<std::string>> headers;
};

/// Decides which of `wanted` are headers. They may be included by each other, and those among them
/// that are `named` also by the `known` files.
llvm::Expected<Selection> select(Project &project, const std::set<std::string> &wanted,
                                 const std::set<std::string> &named,
                                 const std::set<std::string> &known);

} // namespace lanewise::project
