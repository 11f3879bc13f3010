// The results of `check` as one document shows them.
#pragma once

#include "check/Finding.h"
#include "tools/lsp/OpenFiles.h"

namespace lanewise::lsp {

/// Returns an object for each finding and error that concerns the document, with the protocol's
/// `diagnostic` and its `actions`. A header is not shown the findings of its includers' own code.
llvm::json::Array findingsFor(const std::string &path, bool isHeader, const check::Results &results,
                              OpenFiles &files);

} // namespace lanewise::lsp
