#include "project/Selection.h"

#include "project/Paths.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::project {
namespace {

struct Candidate {
  std::string path;
  bool isWanted = false, isNamed = false, mayBeHeader = false;
  const std::set<std::string> *headers = nullptr;
  /// Another candidate includes it, and it does not include that one in turn.
  bool isHeader = false;
};

/// By canonical path.
using Candidates = std::map<std::string, Candidate>;

Error addCandidate(Project &project, Candidate candidate, Candidates &candidates) {
  Expected<const std::set<std::string> &> headers = project.headersOf(candidate.path);
  if (!headers)
    return headers.takeError();
  candidate.headers = &*headers;
  if (Error error = project.mayBeHeader(candidate.path).moveInto(candidate.mayBeHeader))
    return error;
  candidates.try_emplace(canonicalPath(candidate.path), candidate);
  return Error::success();
}

/// Visits each candidate that may be a header, once for each candidate that includes it.
void forEachInclusion(Candidates &candidates,
                      function_ref<void(const Candidate &includer, Candidate &header)> visit) {
  for (const auto &[path, includer] : candidates)
    for (const std::string &included : *includer.headers)
      if (const auto header = candidates.find(included);
          header != candidates.end() && header->second.mayBeHeader &&
          !header->second.headers->contains(path) &&
          (includer.isWanted || !header->second.isWanted || header->second.isNamed))
        visit(includer, header->second);
}

} // namespace

Expected<bool> SourceFinder::skips(StringRef path) {
  if (any_of(excluded, [&](const GlobPattern &pattern) {
        return pattern.match(sys::path::filename(path)) || pattern.match(path);
      }))
    return true;
  return project.isExcluded(path);
}

Error SourceFinder::addFolder(const std::string &folder) {
  std::error_code code;
  for (sys::fs::directory_iterator entry(folder, code, /*follow_symlinks=*/false), end;
       !code && entry != end; entry.increment(code)) {
    const std::string path = sys::path::remove_leading_dotslash(entry->path()).str();
    bool isSkipped = sys::path::filename(path).starts_with("."), isSource = false;
    if (Error error = isSkipped ? Error::success() : skips(path).moveInto(isSkipped))
      return error;
    if (isSkipped)
      continue;
    if (Error error =
            sys::fs::get_file_type(path, /*Follow=*/false) == sys::fs::file_type::directory_file
                ? addFolder(path)
                : project.isSource(path).moveInto(isSource))
      return error;
    if (isSource && sys::fs::is_regular_file(path))
      files.insert(path);
  }
  if (code)
    errors.push_back({{folder}, "cannot read the folder: " + code.message()});
  return Error::success();
}

Error SourceFinder::addDatabase(const Database &database) {
  for (const Database::Entry &entry : make_second_range(database.entries)) {
    const std::string path = shownPath(entry.path);
    bool isSkipped = false;
    // As in a walk that starts at the working directory, an excluded folder hides all below it.
    for (StringRef part = path; !part.empty() && !isSkipped; part = sys::path::parent_path(part))
      if (Error error = skips(part).moveInto(isSkipped))
        return error;
    if (!isSkipped)
      files.insert(path);
  }
  return Error::success();
}

Error SourceFinder::addProjectOf(const std::string &path) {
  Expected<const Settings *> settings = project.settingsFor(path);
  if (!settings)
    return settings.takeError();
  if (*settings && added.insert(*settings).second)
    if (Error error = addFolder(shownPath((*settings)->folder)))
      return error;
  Expected<const Database *> database = project.databaseFor(path);
  if (!database)
    return database.takeError();
  return *database && added.insert(*database).second ? addDatabase(**database) : Error::success();
}

Expected<Selection> select(Project &project, const std::set<std::string> &wanted,
                           const std::set<std::string> &named, const std::set<std::string> &known) {
  Candidates candidates;
  for (const std::set<std::string> *paths : {&named, &wanted, &known})
    for (const std::string &path : *paths)
      if (Error error = addCandidate(project, {path, paths != &known, paths == &named}, candidates))
        return error;
  forEachInclusion(candidates,
                   [](const Candidate &, Candidate &header) { header.isHeader = true; });

  Selection selection;
  std::set<std::string> compiled;
  forEachInclusion(candidates, [&](const Candidate &includer, const Candidate &header) {
    if (header.isWanted && !includer.isHeader) {
      selection.headers[header.path].push_back(includer.path);
      compiled.insert(includer.path);
    }
  });
  for (const Candidate &candidate : make_second_range(candidates))
    if (candidate.isWanted && !selection.headers.contains(candidate.path))
      compiled.insert(candidate.path);
  selection.compiled.assign(compiled.begin(), compiled.end());
  return selection;
}

} // namespace lanewise::project
