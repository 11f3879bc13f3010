// Isolates the host's threads and ours from each other's stacks, signals and float modes.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <cfenv>
#include <functional>
#include <optional>
#include <pthread.h>

namespace lanewise {

/// While it lives, this thread rounds to nearest, keeps denormals and does not trap.
class DefaultFloatMode {
public:
  DefaultFloatMode() {
    fegetmode(&hosts);
    fesetmode(FE_DFL_MODE);
  }
  ~DefaultFloatMode() { fesetmode(&hosts); }

private:
  femode_t hosts;
};

/// Whether this thread has enough stack left to run a kernel.
bool hasStackForKernels();

/// Runs `work` on a new thread with a stack for kernels, the default floating-point mode, and the
/// host's signals blocked. The caller must join or detach it. Empty if there is no thread.
std::optional<pthread_t> startThread(std::function<void()> work);

/// Runs a compilation on such a thread, with a stack for the compiler, and waits for it. So does a
/// fork. False if there is no thread.
bool compileOnOwnThread(llvm::function_ref<void()> work);
/// The same for a compilation that may fail.
llvm::Error onOwnThread(llvm::function_ref<llvm::Error()> compile);

} // namespace lanewise
