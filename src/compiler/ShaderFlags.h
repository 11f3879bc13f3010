// The words of `SourceOptions::flags` that only shaders have: `-stage=NAME`, `-entry=NAME` and
// `-spec=ID=VALUE`. A later one wins.
#pragma once

#include "frontend/spirv/Reader.h"
#include "ir/Shader.h"

namespace lanewise {

struct ShaderFlags {
  static llvm::Expected<ShaderFlags> parse(llvm::ArrayRef<std::string> flags);

  std::optional<Stage> stage;
  std::string entry;
  std::vector<StatedConstant> constants;
  /// All other words.
  std::vector<std::string> rest;
};

} // namespace lanewise
