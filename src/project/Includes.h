// Finds which files a source includes from its `#include` lines alone, without compiling it. That
// ignores `#if`, so it may find more than a compiler reads, and misses a name that a macro gives.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <set>

namespace lanewise::project {

class Includes {
public:
  explicit Includes(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files)
      : files(std::move(files)) {}

  /// Returns the canonical paths of all that the file includes, directly or not, under these flags.
  std::set<std::string> closureOf(const std::string &path, llvm::ArrayRef<std::string> flags);

  /// Whether the file has a `#version` line, which only the main file of a shader can have.
  bool hasVersion(const std::string &path) { return directivesOf(path).hasVersion; }

private:
  struct Directives {
    /// Each name, and whether it is in quotes.
    std::vector<std::pair<std::string, bool>> includes;
    bool hasVersion = false;
  };

  const Directives &directivesOf(const std::string &path);
  /// Returns the canonical path, or nothing if there is no such file.
  const std::string &lookUp(llvm::StringRef folder, llvm::StringRef name);

  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files;
  std::map<std::string, Directives> scanned;
  std::map<std::string, std::string> found;
};

/// Notes the files that a compilation really uses.
class UsedFiles : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  std::set<std::string> canonicalPaths() const;

private:
  std::set<std::string> paths;
};

} // namespace lanewise::project
