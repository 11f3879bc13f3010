#include "tools/cli/Program.h"

#include "support/Diagnostic.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <spawn.h>
#include <sys/wait.h>

using namespace llvm;

namespace lanewise {
namespace {

std::atomic<pid_t> child = 0;

void passOn(int signal, siginfo_t *info, void *) {
  // What the terminal sends has reached the program already.
  if (child != 0 && info->si_code != SI_KERNEL)
    kill(child, signal);
}

} // namespace

Expected<int> runProgram(ArrayRef<std::string> command) {
  std::vector<char *> words;
  for (const std::string &word : command)
    words.push_back(const_cast<char *>(word.c_str()));
  words.push_back(nullptr);
  pid_t started = 0;
  if (const int problem =
          posix_spawnp(&started, words.front(), nullptr, nullptr, words.data(), environ))
    return usageError("cannot run '" + command.front() + "': " + std::strerror(problem));
  child = started;

  // The handlers stay, so that a second signal, as `timeout` sends, cannot lose the report.
  struct sigaction action = {};
  action.sa_sigaction = passOn;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    sigaction(signal, &action, nullptr);
  int status = 0;
  const bool hasEnded = waitpid(started, &status, 0) == started;
  child = 0;
  if (!hasEnded)
    return usageError("cannot wait for '" + command.front() + "'");
  if (!WIFSIGNALED(status))
    return WEXITSTATUS(status);
  TextSink(errs()).report(
      {{},
       "the program was ended by a signal: " + std::string(strsignal(WTERMSIG(status))),
       Severity::Warning});
  return 128 + WTERMSIG(status);
}

} // namespace lanewise
