// The edits that add or remove `nonuniformEXT` in GLSL.
#pragma once

#include "check/Finding.h"

namespace lanewise::check {

/// Fills in the edit of a `missing-nonuniform` or `needless-nonuniform`, if its line indexes the
/// array exactly once. `shader` is the text of the main file.
void addQualifierEdit(Finding &finding, llvm::StringRef shader);

} // namespace lanewise::check
