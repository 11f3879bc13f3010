// The open documents with their last results, and which of them must be checked next.
#pragma once

#include "tools/lsp/Job.h"

#include <llvm/ADT/FunctionExtras.h>
#include <llvm/Support/Chrono.h>

#include <set>

namespace lanewise::lsp {

struct Document {
  /// Is given null if an edit outdates the request first, or the document is closed.
  using Request = llvm::unique_function<void(const Document *)>;

  std::string uri, canonicalPath, text;
  /// The editor's number for the text.
  int64_t version = 0;
  /// When the text last changed, and when anything that it depends on did.
  int64_t edited = 0, outdated = 0;
  /// When the job began that gave the results.
  int64_t checked = 0;

  llvm::json::Array findings = {};
  llvm::json::Object marks = {};
  std::vector<int64_t> suspects = {};
  bool isCompiled = false;
  /// It has variants that were not checked since it was outdated.
  bool hasMore = false;
  /// The files that it depends on.
  std::set<std::string> uses = {};
  std::vector<Request> requests = {};

  bool isCurrent() const { return checked >= outdated; }
  void answerRequests(bool succeeded);
};

/// Times are those of a counter, which each change advances.
class Documents {
public:
  /// Opens the document if it is not open.
  void edit(const std::string &uri, int64_t version, std::string text);
  void close(const std::string &uri);
  /// Opening or saving a file may change which files there are, and which include which.
  void noteNewFile();
  /// Outdates the documents that use a file which has changed on the disk.
  void lookAtDisk();

  /// Records the files that a job has used, which began at `time` and, on the clock, at `start`.
  void noteUses(Document &document, std::set<std::string> paths, int64_t time,
                llvm::sys::TimePoint<> start);

  /// Null if it is not open.
  Document *find(const std::string &uri);
  /// The document that was edited last among the outdated ones, or else among those with more
  /// variants to check. Null if there is nothing to do.
  Document *mostUrgent();
  /// `revisions` are those that the worker has, before and after.
  Job jobFor(const Document &document, std::map<std::string, int64_t> &revisions);

  int64_t now = 0;

private:
  void outdateUsersOf(const std::string &path);
  bool isOpen(const std::string &path) const;

  std::map<std::string, Document> byUri;
  /// The time of the last change of each used file, which is zero for a missing one.
  std::map<std::string, llvm::sys::TimePoint<>> stamps;
  Job::Reread reread = Job::Nothing;
};

} // namespace lanewise::lsp
