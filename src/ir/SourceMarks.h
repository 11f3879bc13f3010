// What a front end notes about the source for the sanitizer, as metadata that no other code reads.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanewise {

/// On a branch from a system header, such as one in `__hadd` or in CUB. It is empty.
constexpr llvm::StringLiteral libraryBranchMetadata = "lanewise.library_branch";

/// On a variable whose type is an array of bytes in place of the source's array: the strides of
/// that one, from the outermost, as a list of i32.
constexpr llvm::StringLiteral stridesMetadata = "lanewise.strides";

} // namespace lanewise
