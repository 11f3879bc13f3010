// The formats of `analyze`. docs/analyze.md describes each.
#pragma once

#include "report/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace lanewise::report {

/// The source with a mark on each line. These two use colour if the stream has it enabled.
void writeText(const Report &report, llvm::raw_ostream &out);
/// The verdict and the chain of each line's deciding fact.
void writeWhy(const Report &report, llvm::raw_ostream &out);

void writeJson(const Report &report, llvm::raw_ostream &out);
void writeDot(const Report &report, llvm::raw_ostream &out);
void writeHtml(const Report &report, llvm::raw_ostream &out);

} // namespace lanewise::report
