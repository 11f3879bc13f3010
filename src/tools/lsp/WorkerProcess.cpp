#include "tools/lsp/WorkerProcess.h"

#include <llvm/Support/Errno.h>

#include <csignal>
#include <fstream>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace lanewise::lsp {

WorkerProcess::WorkerProcess(const std::string &build) {
  std::array<int, 2> ends = {-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return;
  socket = ends[0];
  channel = Channel(socket);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  // Whatever a compiler prints must stay out of the protocol.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const char *words[] = {"lanewise",    "lsp",  "--worker", build.empty() ? nullptr : "-p",
                         build.c_str(), nullptr};
  // This link leads to our own code even after an upgrade has replaced the file.
  if (posix_spawn(&process, "/proc/self/exe", &actions, nullptr, const_cast<char **>(words),
                  environ) != 0)
    process = 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
}

WorkerProcess::~WorkerProcess() {
  close(socket);
  if (process != 0) {
    kill(process, SIGKILL);
    llvm::sys::RetryAfterSignal(-1, waitpid, process, nullptr, 0);
  }
}

uint64_t WorkerProcess::residentBytes() const {
  uint64_t mapped = 0, resident = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> mapped >> resident;
  return resident * getpagesize();
}

} // namespace lanewise::lsp
