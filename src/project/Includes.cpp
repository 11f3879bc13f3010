#include "project/Includes.h"

#include "project/Paths.h"
#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::project {

const Includes::Directives &Includes::directivesOf(const std::string &path) {
  const auto [entry, isNew] = scanned.try_emplace(path);
  Directives &directives = entry->second;
  if (!isNew)
    return directives;
  // A pipe can be read only once, and the compiler refuses a file past the limit.
  const auto status = files->status(path);
  if (!status || !status->isRegularFile() || status->getSize() > limits::sourceBytes)
    return directives;
  const auto file = files->getBufferForFile(path, -1, true, /*IsVolatile=*/true);
  StringRef text = file ? (*file)->getBuffer() : "";
  text.consume_front("\xef\xbb\xbf");
  for (StringRef line; std::tie(line, text) = getToken(text, "\r\n"), !line.empty();) {
    if (line = line.ltrim(); !line.consume_front("#"))
      continue;
    line = line.ltrim();
    directives.hasVersion |= line.starts_with("version");
    if (!line.consume_front("include"))
      continue;
    if (line = line.ltrim(); line.consume_front("\""))
      directives.includes.emplace_back(line.split('"').first, true);
    else if (line.consume_front("<"))
      directives.includes.emplace_back(line.split('>').first, false);
  }
  return directives;
}

const std::string &Includes::lookUp(StringRef folder, StringRef name) {
  SmallString<128> path(sys::path::is_absolute(name) ? "" : folder);
  sys::path::append(path, name);
  const auto [entry, isNew] = found.try_emplace(std::string(path));
  if (isNew)
    if (const auto status = files->status(path); status && status->isRegularFile())
      entry->second = canonicalPath(path);
  return entry->second;
}

std::set<std::string> Includes::closureOf(const std::string &path, ArrayRef<std::string> flags) {
  SmallVector<StringRef> folders;
  for (StringRef flag : flags)
    if (flag.consume_front("-I"))
      folders.push_back(flag);
  std::set<std::string> closure;
  std::vector<std::string> pending = {path};
  const auto include = [&](StringRef name, std::optional<StringRef> beside) {
    StringRef header = beside ? StringRef(lookUp(*beside, name)) : "";
    for (const StringRef folder : folders)
      header = header.empty() ? StringRef(lookUp(folder, name)) : header;
    if (!header.empty() && closure.insert(header.str()).second)
      pending.push_back(header.str());
  };
  for (StringRef flag : flags)
    if (flag.consume_front("-include"))
      include(flag, ".");
  while (!pending.empty()) {
    const std::string file = std::move(pending.back());
    pending.pop_back();
    for (const auto &[name, isQuoted] : directivesOf(file).includes)
      include(name, isQuoted ? std::optional(sys::path::parent_path(file)) : std::nullopt);
  }
  return closure;
}

/// A header of a precompiled preamble is not opened again, but its status is compared.
ErrorOr<vfs::Status> UsedFiles::status(const Twine &path) {
  ErrorOr<vfs::Status> result = ProxyFileSystem::status(path);
  if (result && result->isRegularFile())
    paths.insert(path.str());
  return result;
}

ErrorOr<std::unique_ptr<vfs::File>> UsedFiles::openFileForRead(const Twine &path) {
  auto file = ProxyFileSystem::openFileForRead(path);
  if (file)
    paths.insert(path.str());
  return file;
}

std::set<std::string> UsedFiles::canonicalPaths() const {
  std::set<std::string> canonical;
  for (const std::string &path : paths)
    canonical.insert(canonicalPath(path));
  return canonical;
}

} // namespace lanewise::project
