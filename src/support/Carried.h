// The parts of LLVM that the tarball carries, so that it needs none on the system.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace lanewise {

/// The folder of LLVM's programs that came with the running command. Clang's headers are in
/// `../lib/clang` from there, as in any copy of LLVM. Only the tarball has such a folder.
std::optional<std::string> carriedPrograms();

} // namespace lanewise
