// The `--print` and `--out` flags of `lanewise run`.
#pragma once

#include "tools/cli/Arguments.h"

#include <string>
#include <vector>

namespace lanewise {

/// A buffer to print or save after the launch.
struct ResultRequest {
  unsigned position = 0;
  /// The file to write. If it is empty, the buffer is printed to standard output.
  std::string path;
  /// Set if only this part of the buffer is printed.
  std::optional<Selection> part = std::nullopt;
};

/// Fails unless the name stands for a buffer or an image, or for some scalars in one.
llvm::Expected<Selection> selectResult(const KernelParameters &parameters,
                                       llvm::ArrayRef<HostArgument> arguments,
                                       llvm::StringRef name);

/// `prints` holds names, and `outs` holds `NAME=FILE`.
llvm::Expected<std::vector<ResultRequest>> parseRequests(const KernelParameters &parameters,
                                                         llvm::ArrayRef<HostArgument> arguments,
                                                         llvm::ArrayRef<std::string> prints,
                                                         llvm::ArrayRef<std::string> outs);

/// Writes no file unless it can write them all.
llvm::Error writeResults(llvm::ArrayRef<ResultRequest> requests,
                         llvm::ArrayRef<HostArgument> arguments, const NDRange &range);

} // namespace lanewise
