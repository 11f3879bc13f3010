#include "driver/Source.h"

using namespace llvm;

namespace lanewise {

std::optional<Language> languageNamed(StringRef name) {
  if (name == "cl")
    return Language::OpenCL;
  if (name == "ir")
    return Language::LLVM;
  return std::nullopt;
}

std::string languageNames() { return "cl, ir"; }

} // namespace lanewise
