// NVIDIA's compiler takes a launch with spaces in its chevrons, `k << <1, 64 >> > (p)`, which is
// how Visual Studio formats it. Clang does not.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <string>

namespace lanewise {

/// Rewrites `<< <` as `<<< `, and likewise `>> >`. All other text keeps its line.
void joinChevrons(std::string &text);

/// Does the same to each file that is read, and also calls `hidePercents` on it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withJoinedChevrons(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk);

} // namespace lanewise
