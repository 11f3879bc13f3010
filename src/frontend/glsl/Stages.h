// The stages of shaders, by the names that files, flags and pragmas give them.
#pragma once

#include "ir/Shader.h"

namespace lanewise {

/// Takes an extension without its dot (`frag`), or a name from `#pragma shader_stage` (`fragment`).
std::optional<Stage> stageNamed(llvm::StringRef name);
/// The extensions, as a list for messages.
std::string stageNames();

/// The stage of `a.frag`, `a.frag.glsl` or `a.frag.hlsl`.
std::optional<Stage> stageOfFile(llvm::StringRef path);

} // namespace lanewise
