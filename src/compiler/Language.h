// The input languages, by name and by extension.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace lanewise {

enum class Language { OpenCL, CUDA, GLSL, LLVM, MLIR, SPIRV, HLSL };

/// The language that a value of `-x` stands for, and those values as a list for messages.
std::optional<Language> languageNamed(llvm::StringRef name);
std::string languageNames();

/// `-` is LLVM IR on standard input.
std::optional<Language> languageOfFile(llvm::StringRef path);

} // namespace lanewise
