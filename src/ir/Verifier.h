// Checks that a module is kernel IR (ir/KernelIR.h).
#pragma once

#include "ir/Builtins.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

enum class Undefined : uint8_t {
  Refuse,
  /// A function that promises `alwaysuniform` or `nodivergencesource` can be analyzed without a
  /// body.
  AllowPromised,
};

/// Reports the first thing that kernel IR does not allow, at its place in the source.
llvm::Error verifyKernelIR(const llvm::Module &module, Undefined undefined = Undefined::Refuse);

} // namespace lanewise
