// What the text formats of `analyze` and `profile` share.
#pragma once

#include "report/Report.h"

namespace lanewise::report {

/// Writes the text in the colour or, for SAVEDCOLOR, in bold.
void paint(llvm::raw_ostream &out, llvm::raw_ostream::Colors color, const llvm::Twine &text);

/// Returns the number of columns that the text takes.
unsigned widthOf(llvm::StringRef text);

/// Expands tabs, and drops trailing white space.
std::string withoutTabs(llvm::StringRef text);

} // namespace lanewise::report
