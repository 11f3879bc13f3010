// Compiles GLSL for Vulkan, OpenGL or OpenGL ES to SPIR-V.
#pragma once

#include "ir/Shader.h"
#include "support/SourceInput.h"

namespace lanewise {

/// Gives the bytes of a module with source lines. Without `stage`, that comes from the file's name
/// (`a.frag`, `a.frag.glsl`) or from `#pragma shader_stage(fragment)`; a file with a `local_size`
/// needs neither.
llvm::Expected<std::string> compileGlsl(const SourceInput &input,
                                        std::optional<Stage> stage = std::nullopt);

} // namespace lanewise
