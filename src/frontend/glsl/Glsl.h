// Compiles GLSL for Vulkan 1.2 to SPIR-V, with glslang.
#pragma once

#include "support/SourceInput.h"

namespace lanewise {

/// Gives the bytes of a module with source lines. The stage comes from the file's name (`a.frag`,
/// `a.frag.glsl`) or from `#pragma shader_stage(fragment)`; a file with a `local_size` needs
/// neither.
llvm::Expected<std::string> compileGlsl(const SourceInput &input);

} // namespace lanewise
