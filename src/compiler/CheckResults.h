// Makes one report of the results of several files and their variants.
#pragma once

#include "compiler/Check.h"

namespace lanewise {

/// The variants of a file must be adjacent. What only some of them have names one, and what is in a
/// header names the file that includes it. `errors` are about no unit, and come first.
check::Results combine(llvm::ArrayRef<CheckedUnit> units, llvm::ArrayRef<Diagnostic> errors = {},
                       llvm::vfs::FileSystem &files = *llvm::vfs::getRealFileSystem());

} // namespace lanewise
