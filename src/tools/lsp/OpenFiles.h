// The disk as the editor sees it: an open document hides its file, under any name that leads there.
#pragma once

#include "tools/lsp/Job.h"
#include "tools/lsp/Text.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace lanewise::lsp {

class OpenFiles : public llvm::vfs::ProxyFileSystem {
public:
  OpenFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  /// Invalidates all texts that were handed out.
  void update(const std::map<std::string, Job::Document> &documents);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  bool exists(const llvm::Twine &path) override { return bool(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  /// Nothing if the file is not open.
  std::optional<llvm::StringRef> unsavedText(llvm::StringRef path) const;
  /// The lines of any file; none if it cannot be read.
  const Text &linesOf(llvm::StringRef path);
  /// For an open file, this is spelled as the editor spells it.
  std::string uriFor(llvm::StringRef path) const;
  std::vector<std::string> openPaths() const;

private:
  struct OpenFile {
    std::string uri, text;
  };

  /// By canonical path.
  std::map<std::string, OpenFile> open;
  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory;
  std::map<std::string, std::pair<std::unique_ptr<llvm::MemoryBuffer>, Text>> split;
};

} // namespace lanewise::lsp
