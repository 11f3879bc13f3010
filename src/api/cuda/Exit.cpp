// What happens to the runtime when the process exits.
#include "api/cuda/Stream.h"

/// The linker sends our registrations of destructors here (`--wrap`), so that no static object of
/// the runtime or of its LLVM is ever destroyed. The program's own destructors may still launch.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }

/// This runs after all destructors of the program, and before its output is flushed.
[[gnu::destructor]] static void finishAtExit() { lanewise::cuda::finishBeforeUnloading(); }
