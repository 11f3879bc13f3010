// The idioms of real kernels that the memory model takes for atomics, though they are not written
// as such. They are found in unoptimized code, where values pass through private variables.
#pragma once

#include "exec/interp/Code.h"

#include <llvm/ADT/DenseSet.h>

namespace lanewise::interp {

struct Idioms {
  explicit Idioms(const Code &code);

  /// The global variables and kernel parameters that a loop polls, which means that its exit
  /// depends on a volatile or atomic read of them:
  ///
  ///     while (*(volatile int *)&flag == 0) {}
  llvm::DenseSet<const llvm::Value *> polled;
  /// The plain loads that only give a compare-and-swap its first guess:
  ///
  ///     int old = *p, guess;
  ///     do { guess = old; old = atomicCAS(p, guess, f(guess)); } while (old != guess);
  llvm::DenseSet<const llvm::Value *> guesses;
};

/// Whether the update draws a ticket, as `if (atomicInc(&done, n) == n - 1)` does.
bool drawsTicket(const llvm::Instruction &atomic);

/// The flags of the fences right before a barrier, as in GLSL's `memoryBarrierBuffer();
/// barrier();`.
unsigned spacesFencedBefore(const llvm::Instruction &barrier);

} // namespace lanewise::interp
