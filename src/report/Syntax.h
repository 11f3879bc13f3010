// Syntax colours for the HTML pages. One small lexer serves OpenCL C, CUDA and GLSL.
#pragma once

#include "source-model/Sources.h"

namespace lanewise::report {

/// Returns each line of the file as HTML: its escaped text, with a span around each comment,
/// literal, keyword, type and directive.
std::vector<std::string> highlightedLines(const source_model::File &file);

} // namespace lanewise::report
