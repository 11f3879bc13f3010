#include "runtime/Threads.h"

#include "runtime/Fork.h"
#include "support/Limits.h"

#include <csignal>
#include <memory>
#include <span>

namespace lanewise {
namespace {

/// Large private variables live in scratch memory, so a kernel's frame is mostly spilled registers.
constexpr size_t kernelStackBytes = 1 << 20;
/// Our threads also run the host's callbacks, which may expect a stack of the usual size.
constexpr size_t threadStackBytes = 16 << 20;

using Work = std::function<void()>;

void *runWork(void *work) {
  fesetenv(FE_DFL_ENV);
  (*std::unique_ptr<Work>(static_cast<Work *>(work)))();
  return nullptr;
}

std::optional<pthread_t> createThread(Work work, size_t stackBytes) {
  sigset_t blocked;
  sigset_t hosts;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF})
    sigdelset(&blocked, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);

  Work *copy = new Work(std::move(work));
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, &blocked, &hosts);
  const int code = pthread_create(&thread, &attributes, runWork, copy);
  pthread_sigmask(SIG_SETMASK, &hosts, nullptr);
  pthread_attr_destroy(&attributes);
  if (code == 0)
    return thread;
  delete copy;
  return std::nullopt;
}

std::span<std::byte> stackOfThisThread() {
  void *bottom = nullptr;
  size_t size = 0;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
  }
  return {static_cast<std::byte *>(bottom), size};
}

} // namespace

bool hasStackForKernels() {
  thread_local const std::span stack = stackOfThisThread();
  const uintptr_t left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
                         reinterpret_cast<uintptr_t>(stack.data());
  // On a fiber or coroutine, the frame lies outside the thread's stack, and its room is unknown.
  return left >= kernelStackBytes && left <= stack.size();
}

std::optional<pthread_t> startThread(std::function<void()> work) {
  return createThread(std::move(work), threadStackBytes);
}

bool compileOnOwnThread(llvm::function_ref<void()> work) {
  const ForkDelay delay;
  const std::optional<pthread_t> thread = createThread(work, limits::stackBytes);
  if (thread)
    pthread_join(*thread, nullptr);
  return thread.has_value();
}

llvm::Error onOwnThread(llvm::function_ref<llvm::Error()> compile) {
  std::optional<llvm::Error> result;
  if (!compileOnOwnThread([&] { result.emplace(compile()); }))
    return llvm::errorCodeToError(std::make_error_code(std::errc::not_enough_memory));
  return std::move(*result);
}

} // namespace lanewise
