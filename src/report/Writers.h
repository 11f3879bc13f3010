// The formats of `analyze` and `profile`. docs/analyze.md and docs/profile.md describe each.
#pragma once

#include "report/Profile.h"
#include "report/Report.h"
#include "support/Diagnostic.h"

namespace lanewise::report {

/// Writes the source with a mark on each line. This and `writeWhy` use colour if the stream has it.
void writeText(const Report &report, llvm::raw_ostream &out);
/// Writes each line's verdict, with the chain of causes behind it.
void writeWhy(const Report &report, llvm::raw_ostream &out);

void writeJson(const Report &report, llvm::raw_ostream &out);
void writeDot(const Report &report, llvm::raw_ostream &out);
/// `findings` are those of `check`, for the same file.
void writeHtml(const Report &report, llvm::ArrayRef<Diagnostic> findings, llvm::raw_ostream &out);

/// Writes a summary of each kernel, and the worst lines with their causes.
void writeText(const Profile &profile, llvm::raw_ostream &out);
void writeJson(const Profile &profile, llvm::raw_ostream &out);
void writeHtml(const Profile &profile, llvm::raw_ostream &out);

} // namespace lanewise::report
