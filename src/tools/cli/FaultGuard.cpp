#include "tools/cli/FaultGuard.h"

#include "support/Diagnostic.h"
#include "tools/cli/Command.h"

#include <atomic>
#include <dlfcn.h>
#include <string_view>
#include <ucontext.h>
#include <unistd.h>

namespace lanewise {
namespace {

std::function<llvm::Error()> explainTrap;
pid_t launchingThread = 0;

void reportFault(int number, siginfo_t *, void *) {
  // Several threads may fault at once. The first reports, and ends the others.
  static std::atomic_flag reported;
  while (reported.test_and_set())
    pause();
  // A trap is in the kernel's own code, where this thread holds none of the C library's locks.
  if (llvm::Error errors = number == SIGILL ? explainTrap() : llvm::Error::success()) {
    printErrors(std::move(errors), llvm::errs());
    _exit(static_cast<int>(ExitStatus::BadInput));
  }
  constexpr std::string_view message =
      "lanewise: error: the kernel faulted, most likely by reaching outside a buffer; "
      "run it with --sanitize to find the line\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(ExitStatus::BadInput));
}

/// JIT code belongs to no loaded file, but it calls the C library to copy and fill memory. Any
/// other thread than the launching one only runs kernels, from data that an overrun may have
/// spoilt.
void reportFaultInJitCode(int number, siginfo_t *info, void *context) {
  const greg_t address = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
  Dl_info place;
  if (gettid() != launchingThread || dladdr(reinterpret_cast<void *>(address), &place) == 0 ||
      std::string_view(place.dli_fname).ends_with("/libc.so.6"))
    reportFault(number, info, context);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

} // namespace

FaultGuard::FaultGuard(Suspect suspect, std::function<llvm::Error()> explain) {
  explainTrap = std::move(explain);
  launchingThread = gettid();
  struct sigaction action{};
  action.sa_sigaction = suspect == JitCode ? reportFaultInJitCode : reportFault;
  action.sa_flags = SA_SIGINFO;
  for (size_t index = 0; index < signals.size(); ++index)
    sigaction(signals[index], &action, &previous[index]);
}

FaultGuard::~FaultGuard() {
  for (size_t index = 0; index < signals.size(); ++index)
    sigaction(signals[index], &previous[index], nullptr);
}

} // namespace lanewise
