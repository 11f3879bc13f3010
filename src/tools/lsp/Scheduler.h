// Gives the worker one job at a time, from a thread of its own, and cancels a job that an edit has
// outdated or overtaken.
#pragma once

#include "tools/lsp/Documents.h"
#include "tools/lsp/WorkerProcess.h"

#include <condition_variable>
#include <thread>

namespace lanewise::lsp {

class Scheduler {
public:
  /// These are called with the lock held.
  struct Listener {
    std::function<void(const Document &)> onFindings;
    /// The marks have changed, although the document was not edited.
    std::function<void()> onOtherMarks;
  };

  Scheduler(std::string build, Listener listener);
  ~Scheduler();

  /// Calls `action` with the lock held, and then sees whether there is work to do.
  void withDocuments(llvm::function_ref<void(Documents &)> action);

private:
  struct RunningJob;

  void loop();
  void runJob(const Document &document, std::unique_lock<std::mutex> &lock);
  void supervise(RunningJob &running, std::unique_lock<std::mutex> &lock);
  /// Null if the job's results are no longer wanted.
  Document *subjectOf(const RunningJob &running);
  void accept(llvm::json::Object &message, RunningJob &running, Document &document);
  void giveUp(const RunningJob &running, llvm::StringRef reason);

  std::string build;
  Listener listener;
  std::mutex mutex;
  std::condition_variable changed;
  Documents documents;
  bool isEnding = false;
  /// Only `thread` uses it.
  std::unique_ptr<WorkerProcess> worker;
  std::thread thread;
};

} // namespace lanewise::lsp
