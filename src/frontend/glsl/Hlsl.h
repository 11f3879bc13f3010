// Compiles HLSL to SPIR-V, as far as glslang knows the language.
#pragma once

#include "ir/Shader.h"
#include "support/SourceInput.h"

namespace lanewise {

struct CompiledEntry {
  std::string name;
  Stage stage;
  /// The bytes of a SPIR-V module with source lines.
  std::string module;
};

/// Compiles the function `entry`. If that is empty, it compiles `main`, or failing that every
/// function that looks like an entry point of the stage. Without `stage`, that comes from the
/// file's name or from each function's attributes and semantics.
llvm::Expected<std::vector<CompiledEntry>>
compileHlsl(const SourceInput &input, std::optional<Stage> stage, llvm::StringRef entry);

} // namespace lanewise
