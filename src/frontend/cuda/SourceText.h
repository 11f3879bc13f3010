// Rewrites text that NVIDIA's compiler takes and clang does not:
//
// - a launch with spaces in its chevrons, `k << <1, 64 >> > (p)`, as Visual Studio formats it;
// - `#pragma unroll` before something that is no loop.
#pragma once

#include <clang/Basic/LangOptions.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <string>

namespace lanewise {

/// What a raw lexer needs to know to read a CUDA file.
const clang::LangOptions &cppLanguage();

/// The text keeps its length, and each token its line.
void adaptToClang(std::string &text);

/// Does the same to each file that is read.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withAdaptedText(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk);

} // namespace lanewise
