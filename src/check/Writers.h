// The formats of `check`. docs/check.md describes each.
#pragma once

#include "check/Finding.h"

#include <llvm/Support/raw_ostream.h>

namespace lanewise::check {

/// As a compiler's messages; in colour if the stream has it enabled. It leaves out the errors.
void writeText(const Results &results, llvm::raw_ostream &out);
void writeJson(const Results &results, llvm::raw_ostream &out);
void writeSarif(const Results &results, llvm::raw_ostream &out);

} // namespace lanewise::check
