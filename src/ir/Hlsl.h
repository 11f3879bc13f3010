// What kernel IR says about a shader that was written in HLSL.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanewise {

/// On the entry point, as `!{}`.
constexpr llvm::StringLiteral hlslMetadata = "lanewise.hlsl";

} // namespace lanewise
