#include "compiler/Language.h"

#include "frontend/glsl/Stages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise {

/// The values of `-x`, in the order of `Language`.
constexpr StringLiteral names[] = {"cl", "cuda", "glsl", "ir", "mlir", "spirv", "hlsl"};

std::optional<Language> languageNamed(StringRef name) {
  const auto *found = find(names, name);
  return found == std::end(names) ? std::nullopt : std::optional(Language(found - names));
}

std::string languageNames() { return join(ArrayRef(names), ", "); }

std::optional<Language> languageOfFile(StringRef path) {
  if (path == "-")
    return Language::LLVM;
  return StringSwitch<std::optional<Language>>(sys::path::extension(path).lower())
      .Case(".cl", Language::OpenCL)
      .Cases({".cu", ".cuh"}, Language::CUDA)
      .Cases({".ll", ".bc"}, Language::LLVM)
      .Case(".glsl", Language::GLSL)
      .Case(".hlsl", Language::HLSL)
      .Case(".mlir", Language::MLIR)
      .Cases({".spv", ".spvasm"}, Language::SPIRV)
      .Default(stageOfFile(path) ? std::optional(Language::GLSL) : std::nullopt);
}

} // namespace lanewise
