#include "tools/lsp/Scheduler.h"

#include "tools/lsp/Text.h"

using namespace llvm;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace lanewise::lsp {
namespace {

/// A worker is stopped if it has more memory than the first, and is replaced between jobs if it has
/// more than the second.
constexpr uint64_t memoryLimit = uint64_t(4) << 30, keptMemoryLimit = uint64_t(1) << 30;
/// glslang cannot be cancelled, and a preamble is finished because the next job needs it.
constexpr auto cancellationLimit = 10s;
constexpr auto diskInterval = 500ms, supervisionInterval = 2ms;

} // namespace

struct Scheduler::RunningJob {
  Job job;
  int64_t time = 0;
  sys::TimePoint<> start = std::chrono::system_clock::now();
  std::optional<Clock::time_point> cancelled = std::nullopt;
  bool hasFindings = false;
};

Scheduler::Scheduler(std::string build, Listener listener)
    : build(std::move(build)), listener(std::move(listener)), thread([this] { loop(); }) {}

Scheduler::~Scheduler() {
  withDocuments([&](Documents &) { isEnding = true; });
  thread.join();
}

void Scheduler::withDocuments(function_ref<void(Documents &)> action) {
  const std::scoped_lock lock(mutex);
  action(documents);
  changed.notify_one();
}

void Scheduler::loop() {
  std::unique_lock lock(mutex);
  for (Clock::time_point nextLook; !isEnding;)
    if (Clock::now() >= nextLook) {
      documents.lookAtDisk();
      nextLook = Clock::now() + diskInterval;
    } else if (const Document *document = documents.mostUrgent()) {
      runJob(*document, lock);
    } else {
      changed.wait_until(lock, nextLook);
    }
}

void Scheduler::runJob(const Document &document, std::unique_lock<std::mutex> &lock) {
  // An idle worker says nothing, so this only finds out whether it is still there.
  if (worker)
    worker->channel.receive(0ms);
  if (!worker || worker->channel.isClosed() || worker->residentBytes() > keptMemoryLimit)
    worker = std::make_unique<WorkerProcess>(build);
  RunningJob running{documents.jobFor(document, worker->revisions), documents.now};
  worker->channel.send(running.job.toMessage());
  supervise(running, lock);
}

void Scheduler::supervise(RunningJob &running, std::unique_lock<std::mutex> &lock) {
  while (!isEnding) {
    lock.unlock();
    std::optional<json::Object> message = worker->channel.receive(supervisionInterval);
    lock.lock();
    if (message && message->get("done"))
      return;
    Document *subject = subjectOf(running);
    if (message && subject)
      accept(*message, running, *subject);
    if (worker->channel.isClosed())
      return giveUp(running, "the compiler has crashed on it");
    if (worker->residentBytes() > memoryLimit)
      return giveUp(running, "it takes more than the limit of 4 GiB");
    if (running.cancelled && Clock::now() > *running.cancelled + cancellationLimit)
      return worker.reset();
    if (const Document *urgent = documents.mostUrgent();
        !running.cancelled && (!subject || (urgent && urgent != subject && !urgent->isCurrent()))) {
      // Only a later edit overtakes a document that still waits for its first answer.
      if (subject && !subject->isCurrent() && urgent->edited <= running.time)
        continue;
      worker->channel.send(json::Object{{"cancel", true}});
      running.cancelled = Clock::now();
    }
  }
}

Document *Scheduler::subjectOf(const RunningJob &running) {
  Document *document = documents.find(running.job.check);
  return document && document->outdated <= running.time ? document : nullptr;
}

void Scheduler::accept(json::Object &message, RunningJob &running, Document &document) {
  if (json::Array *findings = message.getArray("findings")) {
    const bool isNews = !running.job.everything || *findings != document.findings;
    running.hasFindings = true;
    document.findings = std::move(*findings);
    json::Path::Root root;
    fromJSON(message["suspects"], document.suspects, root);
    document.isCompiled = message.getBoolean("isCompiled") == true;
    document.hasMore = message.getBoolean("hasMore") == true;
    if (isNews)
      listener.onFindings(document);
  } else if (const json::Array *uses = message.getArray("uses")) {
    std::set<std::string> paths;
    // The variants that are still to come have probably not changed what they use.
    if (document.hasMore)
      paths = document.uses;
    for (const json::Value &uri : *uses)
      paths.insert(pathOf(uri.getAsString().value_or("")));
    documents.noteUses(document, std::move(paths), running.time, running.start);
  } else if (json::Object *marks = message.getObject("marks")) {
    if (document.checked >= document.edited && *marks != document.marks)
      listener.onOtherMarks();
    document.marks = std::move(*marks);
    document.checked = running.time;
    document.answerRequests(true);
  }
}

/// The document counts as checked, since another try would end the same way.
void Scheduler::giveUp(const RunningJob &running, StringRef reason) {
  worker.reset();
  Document *document = subjectOf(running);
  if (!document)
    return;
  if (!running.job.everything)
    document->marks.clear();
  if (!running.hasFindings) {
    if (!running.job.everything)
      document->findings.clear();
    const StringRef what = running.job.everything ? "a variant of the file" : "the file";
    json::Object diagnostic{{"range", Text(document->text).rangeAt(1, 0)},
                            {"severity", int(protocol::DiagnosticSeverity::Warning)},
                            {"source", "lanewise"},
                            {"message", (what + " was not checked: " + reason).str()}};
    document->findings.push_back(
        json::Object{{"diagnostic", std::move(diagnostic)}, {"actions", json::Array()}});
    document->hasMore = false;
    listener.onFindings(*document);
  }
  document->checked = running.time;
  document->answerRequests(true);
}

} // namespace lanewise::lsp
