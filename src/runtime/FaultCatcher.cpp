#include "runtime/FaultCatcher.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <dlfcn.h>
#include <thread>
#include <ucontext.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr size_t gapBytes = 128 << 10;

struct Landing {
  sigjmp_buf place;
  /// Its signal is 0 if another thread has stopped this one.
  Fault fault;
};

/// What a thread has once it has run a kernel. It is not `thread_local`: a first access to that may
/// allocate, which a signal handler must not, and registering a destructor takes the loader's lock.
class ThreadState {
public:
  static inline pthread_key_t key = 0;
  /// Null if it has none.
  static ThreadState *find() { return static_cast<ThreadState *>(pthread_getspecific(key)); }

  ThreadState() {
    const stack_t ours{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
    if (!presentStack())
      sigaltstack(&ours, nullptr);
  }
  ~ThreadState() {
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (presentStack() == stack.data())
      sigaltstack(&none, nullptr);
  }

  /// It is not on the stack, where a kernel could overwrite it.
  Landing own;
  /// That, or null outside `FaultCatcher::run`.
  Landing *landing = nullptr;

private:
  static void *presentStack() {
    stack_t present{};
    sigaltstack(nullptr, &present);
    return present.ss_flags & SS_DISABLE ? nullptr : present.ss_sp;
  }

  /// Where the handler runs, since a recursion may have exhausted the thread's own stack.
  std::array<std::byte, 256 << 10> stack;
};

std::array<struct sigaction, NSIG> previous;

/// A signal that carries this address is our own request to stop.
char stopRequest;

/// Whether the thread was interrupted in compiled code, which holds no lock. That of a library,
/// such as `printf`, may hold one.
bool isInKernel(const ucontext_t &context) {
#ifdef __x86_64__
  const uintptr_t instruction = context.uc_mcontext.gregs[REG_RIP];
#else
  const uintptr_t instruction = context.uc_mcontext.pc;
#endif
  // A kernel never calls the loader, so this thread does not hold its lock.
  Dl_info library;
  return dladdr(reinterpret_cast<const void *>(instruction), &library) == 0;
}

void passOn(int signal, siginfo_t *info, void *context) {
  const struct sigaction &action = previous[signal];
  const bool isFault = info->si_code > 0;
  if (action.sa_handler == SIG_IGN && !isFault)
    return;
  const bool isFatal = action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN;
  if (isFatal || (action.sa_flags & SA_RESETHAND))
    std::signal(signal, SIG_DFL);
  if (isFatal)
    std::raise(signal);
  else if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(signal, info, context);
  else
    action.sa_handler(signal);
}

void handle(int signal, siginfo_t *info, void *context) {
  const ThreadState *state = ThreadState::find();
  Landing *landing = state ? state->landing : nullptr;
  if (info->si_code == SI_QUEUE && info->si_value.sival_ptr == &stopRequest) {
    if (landing && isInKernel(*static_cast<const ucontext_t *>(context)))
      siglongjmp(landing->place, 1);
  } else if (landing && info->si_code > 0) {
    landing->fault = {signal, info->si_addr};
    siglongjmp(landing->place, 1);
  } else {
    passOn(signal, info, context);
  }
}

void installHandler() {
  pthread_key_create(&ThreadState::key,
                     [](void *state) { delete static_cast<ThreadState *>(state); });
  struct sigaction action = {};
  action.sa_sigaction = handle;
  // With SA_NODEFER no signal mask needs restoring, which would cost each launch a system call.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE})
    sigaction(signal, &action, &previous[signal]);
}

/// Kernels keep their private arrays on the stack, and an overrun goes toward the callers' frames.
/// The lanes of an array are interleaved, so even a short overrun reaches far.
[[gnu::noinline]] void runBelowGap(function_ref<void()> work) {
  std::byte gap[gapBytes];
  __asm__ volatile("" : : "r"(gap) : "memory");
  work();
  __asm__ volatile("" : : "r"(gap) : "memory");
}

[[gnu::noinline]] Fault runWithLanding(function_ref<void()> work) {
  if (!ThreadState::find())
    pthread_setspecific(ThreadState::key, new ThreadState);
  Landing &here = ThreadState::find()->own;
  here.fault = {};
  if (sigsetjmp(here.place, /*savemask=*/0) == 0) {
    ThreadState::find()->landing = &here;
    runBelowGap(work);
  }
  ThreadState::find()->landing = nullptr;
  return ThreadState::find()->own.fault;
}

} // namespace

FaultCatcher::FaultCatcher() {
  static std::once_flag installed;
  std::call_once(installed, installHandler);
}

void FaultCatcher::run(function_ref<void()> work) {
  std::unique_lock lock(mutex);
  if (first)
    return;
  inside.push_back(pthread_self());
  lock.unlock();
  const Fault fault = runWithLanding(work);
  lock.lock();
  erase(inside, pthread_self());
  if (fault.signal == 0 || first)
    return;
  first = fault;
  lock.unlock();
  stopOthers();
}

/// The first pause lets a thread that fails the same assertion finish logging it.
void FaultCatcher::stopOthers() {
  for (;;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::scoped_lock lock(mutex);
    if (inside.empty())
      return;
    for (const pthread_t thread : inside)
      pthread_sigqueue(thread, SIGSEGV, {.sival_ptr = &stopRequest});
  }
}

} // namespace lanewise
