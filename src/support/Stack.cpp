#include "support/Stack.h"

#include "support/Limits.h"

#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/thread.h>

#include <csetjmp>
#include <csignal>
#include <unistd.h>
#include <vector>

namespace lanewise {
namespace {

constexpr size_t signalStackBytes = 64 << 10;
/// A fault this close to `stackEnd` counts as an overflow. That covers the guard page, the
/// thread-local variables that take part of the stack, and one large frame.
constexpr uintptr_t slack = 1 << 20;

thread_local uintptr_t stackEnd = 0;
thread_local sigjmp_buf *recovery = nullptr;
int overflowStatus = 0;
struct sigaction previous;

void onFault(int number, siginfo_t *info, void *) {
  if (stackEnd != 0 && reinterpret_cast<uintptr_t>(info->si_addr) - stackEnd + slack < 2 * slack) {
    constexpr std::string_view message = "lanewise: error: the input is nested too deeply\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(overflowStatus);
  }
  if (recovery)
    siglongjmp(*recovery, 1);
  // Not an overflow. Returning repeats the fault, which then goes to the previous handler.
  sigaction(number, &previous, nullptr);
}

} // namespace

void runOnLargeStack(llvm::function_ref<void()> work) {
  llvm::thread(std::optional<unsigned>(limits::stackBytes), [work] {
    std::vector<char> memory(signalStackBytes);
    const stack_t own{memory.data(), 0, memory.size()};
    stack_t before;
    sigaltstack(&own, &before);
    stackEnd = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - limits::stackBytes;
    work();
    sigaltstack(&before, nullptr);
  }).join();
}

bool runsWithoutFault(llvm::function_ref<void()> work) {
  sigjmp_buf here;
  const llvm::SaveAndRestore outer(recovery, &here);
  if (sigsetjmp(here, /*savemask=*/1) != 0)
    return false;
  work();
  return true;
}

void exitOnStackOverflow(int status) {
  overflowStatus = status;
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previous);
}

} // namespace lanewise
