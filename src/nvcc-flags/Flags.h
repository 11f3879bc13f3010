// The table of nvcc's flags.
#pragma once

#include "nvcc-flags/Options.h"

#include <functional>

namespace lanewise::nvcc {

struct Flag {
  /// A `List` has values separated by commas, and `apply` is called for each.
  enum Takes : uint8_t { Nothing, Value, List };
  using Action = std::function<llvm::Error(Options &, llvm::StringRef value)>;

  /// Without their two dashes and their one.
  llvm::StringRef longName, shortName;
  Takes takes = Nothing;
  /// Null for a flag that means nothing on a CPU.
  Action apply = nullptr;
  /// A flag without this is left out of `--help`.
  llvm::StringRef help = {};
};

llvm::ArrayRef<Flag> allFlags();

/// Splits text into words as a shell does. nvcc passes the value of `-Xcompiler` through one.
Words shellWords(llvm::StringRef text);

/// Adds a flag that is meant for the host's compiler or linker.
void addHostFlag(Options &options, llvm::StringRef flag);

} // namespace lanewise::nvcc
