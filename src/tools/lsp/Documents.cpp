#include "tools/lsp/Documents.h"

#include "project/Paths.h"
#include "project/Settings.h"
#include "tools/lsp/Text.h"

#include <llvm/Support/FileSystem.h>

using namespace llvm;

namespace lanewise::lsp {
namespace {

sys::TimePoint<> stampOf(const std::string &path) {
  sys::fs::file_status status;
  return sys::fs::status(path, status) ? sys::TimePoint<>() : status.getLastModificationTime();
}

} // namespace

void Document::answerRequests(bool succeeded) {
  for (Request &request : std::exchange(requests, {}))
    request(succeeded ? this : nullptr);
}

void Documents::outdateUsersOf(const std::string &path) {
  ++now;
  for (Document &document : make_second_range(byUri))
    if (document.canonicalPath == path || document.uses.contains(path))
      document.outdated = now;
}

void Documents::noteNewFile() {
  reread = std::max(reread, Job::Settings);
  // It may be a header that was missing, or the first includer of one that does not compile alone.
  ++now;
  for (Document &document : make_second_range(byUri))
    if (!document.isCompiled)
      document.outdated = now;
}

void Documents::edit(const std::string &uri, int64_t version, std::string text) {
  const auto [entry, isNew] = byUri.try_emplace(uri);
  Document &document = entry->second;
  if (isNew) {
    document.uri = uri;
    document.canonicalPath = project::canonicalPath(pathOf(uri));
    noteNewFile();
  }
  document.answerRequests(false);
  document.version = version;
  document.text = std::move(text);
  outdateUsersOf(document.canonicalPath);
  document.edited = now;
}

void Documents::close(const std::string &uri) {
  if (Document *document = find(uri)) {
    document->answerRequests(false);
    outdateUsersOf(document->canonicalPath);
    byUri.erase(uri);
    reread = std::max(reread, Job::Settings);
  }
}

bool Documents::isOpen(const std::string &path) const {
  return any_of(byUri, [&](const auto &entry) { return entry.second.canonicalPath == path; });
}

void Documents::lookAtDisk() {
  std::erase_if(stamps, [&](const auto &stamp) {
    return none_of(byUri,
                   [&](const auto &entry) { return entry.second.uses.contains(stamp.first); });
  });
  for (auto &[path, stamp] : stamps)
    // An open source is read from the editor, but settings always come from the disk.
    if (const sys::TimePoint<> latest = stampOf(path);
        std::exchange(stamp, latest) != latest &&
        (!isOpen(path) || path.ends_with(project::settingsName) || path.ends_with(".json"))) {
      outdateUsersOf(path);
      reread = Job::SettingsAndHeaders;
    }
}

void Documents::noteUses(Document &document, std::set<std::string> paths, int64_t time,
                         sys::TimePoint<> start) {
  for (const std::string &path : paths)
    if (const auto [entry, isNew] = stamps.try_emplace(path); isNew) {
      entry->second = stampOf(path);
      // The job may have read it before that change, so the next look must find a difference.
      if (entry->second > start)
        entry->second = start;
    }
  for (const Document &other : make_second_range(byUri))
    if (other.edited > time && paths.contains(other.canonicalPath))
      document.outdated = std::max(document.outdated, other.edited);
  document.uses = std::move(paths);
}

Document *Documents::find(const std::string &uri) {
  const auto entry = byUri.find(uri);
  return entry == byUri.end() ? nullptr : &entry->second;
}

Document *Documents::mostUrgent() {
  const auto urgency = [](const Document &each) {
    return std::pair(!each.isCurrent(), each.edited);
  };
  Document *best = nullptr;
  for (Document &document : make_second_range(byUri))
    if ((!document.isCurrent() || document.hasMore) &&
        (!best || urgency(document) > urgency(*best)))
      best = &document;
  return best;
}

Job Documents::jobFor(const Document &document, std::map<std::string, int64_t> &revisions) {
  Job job{document.uri, document.isCurrent(), document.suspects};
  job.reread = std::exchange(reread, Job::Nothing);
  auto before = std::exchange(revisions, {});
  for (const auto &[uri, each] : byUri) {
    job.documents[uri].revision = revisions[uri] = each.edited;
    if (before[uri] != each.edited)
      job.documents[uri].text = each.text;
  }
  return job;
}

} // namespace lanewise::lsp
