#include "tools/lsp/Lsp.h"
#include "tools/lsp/Workspace.h"

#include <condition_variable>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace lanewise::lsp {
namespace {

/// Listens while a job runs. The server sends the next job only once the last is done.
class Inbox {
public:
  [[noreturn]] void listen() {
    Channel server(STDIN_FILENO);
    while (!server.isClosed())
      if (std::optional<json::Object> message = server.receive(std::chrono::hours(1))) {
        const std::scoped_lock lock(mutex);
        if (std::optional<Job> job = Job::fromMessage(std::move(*message))) {
          next = std::move(job);
          stop = {};
          arrived.notify_one();
        } else {
          stop.request_stop();
        }
      }
    // Not `exit`, whose destructors would run beside a compilation.
    _exit(0);
  }

  std::pair<Job, std::stop_token> take() {
    std::unique_lock lock(mutex);
    while (!next)
      arrived.wait(lock);
    std::pair taken(std::move(*next), stop.get_token());
    next.reset();
    return taken;
  }

private:
  std::mutex mutex;
  std::condition_variable arrived;
  std::optional<Job> next;
  std::stop_source stop;
};

} // namespace

void runWorker(const std::string &build) {
  Inbox inbox;
  std::thread([&] { inbox.listen(); }).detach();
  Channel server(STDIN_FILENO);
  Workspace workspace(build);
  while (true) {
    const auto [job, cancellation] = inbox.take();
    workspace.run(job, cancellation, server);
    server.send(json::Object{{"done", true}});
  }
}

} // namespace lanewise::lsp
