// Provides a large stack, because parsers and compilers recurse as deeply as their input nests.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace lanewise {

/// Runs `work` on a thread with a stack of `limits::stackBytes`, and waits for it.
void runOnLargeStack(llvm::function_ref<void()> work);

/// For a program, not a library: if such a stack overflows, says so and exits with `status`.
void exitOnStackOverflow(int status);

/// Runs another project's code that is known to fault on some inputs. In a program that has called
/// `exitOnStackOverflow`, a fault then abandons `work`, leaks its memory, and gives false.
bool runsWithoutFault(llvm::function_ref<void()> work);

} // namespace lanewise
