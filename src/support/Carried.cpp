#include "support/Carried.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise {

// tools/make_portable.sh makes this layout, for `bin/lanewise` and for the toolkit's `bin/nvcc`.
std::optional<std::string> carriedPrograms() {
  const std::string program = sys::fs::getMainExecutable(nullptr, nullptr);
  SmallString<128> folder;
  if (sys::fs::real_path(sys::path::parent_path(program) + "/../libexec/lanewise/bin", folder))
    return std::nullopt;
  return std::string(folder);
}

} // namespace lanewise
