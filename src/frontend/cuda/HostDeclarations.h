// Outside functions, host code may name the types of a library that we lack, as in
// `cufftHandle plan;`. Such a declaration is blanked out when the file is parsed again.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace lanewise {

class HostDeclarations {
public:
  /// Blanks the declaration at namespace scope that holds `place`, unless it has device code in it.
  void blank(clang::SourceLocation place, const clang::SourceManager &sources);
  /// Grows with each declaration that is blanked.
  size_t count() const { return blanked; }

  /// Applies the blanks of the main file, whose text may have gained a tail since.
  void applyTo(std::string &mainText) const;
  /// Reads the headers with their blanks.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
  over(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk) const;

private:
  std::string main;
  std::map<std::string, std::string> headers;
  size_t blanked = 0;
};

} // namespace lanewise
