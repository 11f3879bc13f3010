// Keeps `exit` from destroying the static objects of the driver and of its LLVM. A thread of ours
// may still be compiling then, and the host's own handlers may build and launch.

/// The linker sends the driver's registrations of destructors here (`--wrap`).
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }
