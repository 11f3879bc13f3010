// Finds the functions of an HLSL source that are entry points. The language has no mark for them,
// but attributes and semantics tell most.
#pragma once

#include "ir/Shader.h"

#include <vector>

namespace lanewise {

struct HlslFunction {
  std::string name;
  /// Set if nothing calls the function, and its attributes or its results belong to one stage.
  std::optional<Stage> stage;
};

/// The functions that preprocessed text defines outside structures and namespaces, in order.
std::vector<HlslFunction> functionsOfHlsl(llvm::StringRef text);

} // namespace lanewise
