// What kernel IR says about a shader that was written in HLSL.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanewise {

/// On the entry point, as `!{}`.
constexpr llvm::StringLiteral hlslMetadata = "lanewise.hlsl";
/// On the branch of a `[flatten] if` or a `[flatten] switch`, as `!{}`.
constexpr llvm::StringLiteral flattenMetadata = "lanewise.flatten";

} // namespace lanewise
