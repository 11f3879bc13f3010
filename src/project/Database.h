// The kernel files of a `compile_commands.json`, with the flags that their builds give them.
#pragma once

#include "project/Variant.h"
#include "support/Diagnostic.h"

#include <map>

namespace lanewise::project {

struct Database {
  struct Entry {
    /// Absolute, and spelled as the database has it.
    std::string path;
    /// One for each command and architecture.
    std::vector<Variant> variants;
    /// Why a command could not be read.
    std::vector<Diagnostic> errors;
  };

  /// Returns the path of the database that `-p` or `build` names.
  static std::string pathIn(llvm::StringRef folder);
  static llvm::Expected<Database> read(const std::string &path);

  /// By canonical path.
  std::map<std::string, Entry> entries;
};

} // namespace lanewise::project
