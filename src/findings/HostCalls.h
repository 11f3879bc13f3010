// Finds the place in the host's code that made a call to an API.
#pragma once

#include "support/Diagnostic.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

namespace lanewise::findings {

class HostCalls {
public:
  struct Caller {
    /// Without debug information, this is only the object file.
    SourceLocation location;
    /// Empty if the object file has no symbols.
    std::string function;
  };

  /// `chain` comes from `CallChain::encode`. The result is its first call from outside the API's
  /// own wrappers and the system's headers.
  std::optional<Caller> callerOf(llvm::StringRef chain);

private:
  llvm::symbolize::LLVMSymbolizer symbolizer;
};

} // namespace lanewise::findings
