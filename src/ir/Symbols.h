// From the symbols of kernel IR to the names that the source has.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanewise {

/// `tile` for both `_ZZ9transposePfE4tile` from CUDA and `transpose.tile` from OpenCL C.
std::string variableNameOf(llvm::StringRef symbol);

/// With its template arguments, but without its parameters: `tiled<0>` for `_Z5tiledILi0EEvPf`.
std::string kernelNameOf(llvm::StringRef symbol);

} // namespace lanewise
