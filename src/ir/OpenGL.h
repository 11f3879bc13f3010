// What kernel IR says about a shader that is for OpenGL, because Vulkan could not use it.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanewise {

/// On the entry point, as `!{}`.
constexpr llvm::StringLiteral openGLMetadata = "lanewise.opengl";

} // namespace lanewise
