// Runs mlir-opt and mlir-translate.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace lanewise::mlir {

/// Whether a tool reads the user's own text, or one that has been made from it.
enum class Input { Original, Derived };

/// Gives what the tool prints, or its first error at a place in `file`, the user's.
llvm::Expected<std::string> runTool(llvm::StringRef tool, llvm::ArrayRef<llvm::StringRef> flags,
                                    llvm::StringRef text, Input input, llvm::StringRef file);

} // namespace lanewise::mlir
