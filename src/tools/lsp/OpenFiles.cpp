#include "tools/lsp/OpenFiles.h"

#include "project/Paths.h"

using namespace llvm;
using lanewise::project::canonicalPath;

namespace lanewise::lsp {

void OpenFiles::update(const std::map<std::string, Job::Document> &documents) {
  split.clear();
  memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  std::map<std::string, std::string> before;
  for (OpenFile &file : make_second_range(open))
    before[file.uri] = std::move(file.text);
  open.clear();
  for (const auto &[uri, document] : documents) {
    const std::string path = canonicalPath(pathOf(uri));
    if (document.text)
      before[uri] = *document.text;
    const auto [entry, isNew] = open.try_emplace(path, uri, std::move(before[uri]));
    // The revision stands for the time of the last change, by which clang knows a stale preamble.
    if (isNew)
      memory->addFile(path, document.revision, MemoryBuffer::getMemBuffer(entry->second.text));
  }
}

ErrorOr<vfs::Status> OpenFiles::status(const Twine &path) {
  const std::string canonical = canonicalPath(path.str());
  if (!open.contains(canonical))
    return ProxyFileSystem::status(path);
  const ErrorOr<vfs::Status> status = memory->status(canonical);
  return status ? vfs::Status::copyWithNewName(*status, path) : status;
}

ErrorOr<std::unique_ptr<vfs::File>> OpenFiles::openFileForRead(const Twine &path) {
  const std::string canonical = canonicalPath(path.str());
  return open.contains(canonical) ? vfs::File::getWithPath(memory->openFileForRead(canonical), path)
                                  : ProxyFileSystem::openFileForRead(path);
}

std::optional<StringRef> OpenFiles::unsavedText(StringRef path) const {
  const auto file = open.find(canonicalPath(path));
  return file == open.end() ? std::nullopt : std::optional<StringRef>(file->second.text);
}

const Text &OpenFiles::linesOf(StringRef path) {
  if (const auto known = split.find(path.str()); known != split.end())
    return known->second.second;
  std::unique_ptr<MemoryBuffer> bytes = MemoryBuffer::getMemBuffer("");
  // A `#line` may name a device or a pipe, which might never end.
  if (const auto kind = status(path); kind && kind->isRegularFile())
    if (auto file = getBufferForFile(path, -1, true, /*IsVolatile=*/true))
      bytes = std::move(*file);
  Text text(bytes->getBuffer());
  return split.try_emplace(path.str(), std::move(bytes), std::move(text)).first->second.second;
}

std::string OpenFiles::uriFor(StringRef path) const {
  const auto file = open.find(canonicalPath(path));
  return file == open.end() ? uriOf(path) : file->second.uri;
}

std::vector<std::string> OpenFiles::openPaths() const {
  std::vector<std::string> paths;
  for (const OpenFile &file : make_second_range(open))
    paths.push_back(pathOf(file.uri));
  return paths;
}

} // namespace lanewise::lsp
