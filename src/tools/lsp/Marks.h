// The report of `analyze` on one document, as inlay hints and hovers. The worker makes it, and the
// server answers from it.
#pragma once

#include "tools/lsp/Text.h"

namespace lanewise::report {
struct Report;
} // namespace lanewise::report

namespace lanewise::lsp {

/// Returns `lines`, each with its `line`, `label` and `facts`, and the `steps` of their chains. A
/// line that several kernels have gets the worst of its verdicts.
llvm::json::Object marksOf(const report::Report &report, const std::string &path);

llvm::json::Array hintsIn(const llvm::json::Object &marks, const Text &text, protocol::Range range);

/// Explains the variable at the position, or else the line's mark. Null if the line has none.
llvm::json::Value hoverAt(const llvm::json::Object &marks, const Text &text,
                          protocol::Position position);

} // namespace lanewise::lsp
