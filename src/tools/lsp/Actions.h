// The code actions of a finding: its fix, and the comments that suppress it.
#pragma once

#include "support/Diagnostic.h"
#include "tools/lsp/OpenFiles.h"

namespace lanewise::lsp {

/// The name that a comment must give to silence the diagnostic; empty if none can.
llvm::StringRef ruleToIgnore(const Diagnostic &diagnostic);

/// `place` is where in the open document a comment would silence it.
llvm::json::Array actionsFor(const Diagnostic &diagnostic,
                             const std::optional<SourceLocation> &place, OpenFiles &files);

} // namespace lanewise::lsp
