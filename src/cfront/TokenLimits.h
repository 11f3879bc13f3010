// Stops clang before a source exhausts its stack, or its macros the memory.
#pragma once

namespace clang {
class Preprocessor;
} // namespace clang

namespace lanewise {

/// Past `limits::tokens` or `limits::nesting`, it reports an error and ends the file.
void limitTokens(clang::Preprocessor &preprocessor);

} // namespace lanewise
