// Turns SPIR-V's assembly text into a binary module.
#pragma once

#include "spirv/Binary.h"

namespace lanewise::spirv {

struct Assembly {
  Binary binary;
  /// For each statement, its line in the text.
  std::vector<uint32_t> lines;
};

/// Numbers that the text uses as ids are kept. A binary module is only parsed, and has no lines.
llvm::Expected<Assembly> assemble(llvm::MemoryBufferRef input);

} // namespace lanewise::spirv
