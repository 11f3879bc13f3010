// Checks that a module is kernel IR (ir/KernelIR.h).
#pragma once

#include "ir/Builtins.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Metadata on inline assembly that the importer could not translate. It holds the reason.
constexpr llvm::StringLiteral refusalMetadata = "lanewise.refusal";

enum class Undefined : uint8_t {
  Refuse,
  /// A function that promises `alwaysuniform` or `nodivergencesource` can be analyzed without a
  /// body.
  AllowPromised,
  /// Inline assembly, and those of AMDGPU's intrinsics that have no pointers, are left to its back
  /// end.
  AllowAmdgpu,
};

/// Reports the first thing that kernel IR does not allow, at its place in the source.
llvm::Error verifyKernelIR(const llvm::Module &module, Undefined undefined = Undefined::Refuse);
/// The same for one function and those that it calls, without LLVM's own verifier.
llvm::Error verifyKernelIR(const llvm::Function &root, Undefined undefined);

} // namespace lanewise
