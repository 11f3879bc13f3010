// The `--arg NAME=VALUE` flags of `lanewise run`, checked against the kernel's parameters.
#pragma once

#include "tools/cli/Selection.h"

#include <map>
#include <string>
#include <vector>

namespace lanewise {

struct HostArgument {
  /// Empty for a buffer in local memory.
  HostArray array;
  uint64_t localBytes = 0;
};

/// Puts `subject` before the text of an error that has no source location.
llvm::Error withSubject(const llvm::Twine &subject, llvm::Error error);

/// Reads a value that stands for the argument's whole memory. `position` seeds `random`.
llvm::Error parseArgument(const Parameter &parameter, unsigned position, llvm::StringRef text,
                          HostArgument &argument);

/// One argument for each parameter, in the kernel's order.
llvm::Expected<std::vector<HostArgument>> parseArguments(const KernelParameters &parameters,
                                                         llvm::ArrayRef<std::string> assignments);

/// The length of each array that the assignments index: `maps[3]=...` gives `maps` four elements.
std::map<std::string, uint64_t> arrayLengthsOf(llvm::ArrayRef<std::string> assignments);

} // namespace lanewise
