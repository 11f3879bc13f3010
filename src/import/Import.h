// From LLVM IR for a GPU to kernel IR.
#pragma once

#include "transform/Pipeline.h"

namespace lanewise {

/// The conventions that a module follows: its address spaces, and the functions that it may call.
/// `Mlir` is IR for no target, from frontend/mlir. It numbers address spaces as GPUs do, and may
/// call C's math library.
enum class Dialect : uint8_t { Spir, Amdgcn, Nvptx, Mlir };

/// By the triple or, without one, by the kernels' calling convention. Empty for a CPU's IR.
std::optional<Dialect> dialectOf(const llvm::Module &module);

struct ImportOptions {
  /// The default is `dialectOf` the module.
  std::optional<Dialect> dialect = std::nullopt;
  /// If false, calls to `llvm.amdgcn.image.*` stay as they are.
  bool importsImages = true;
  /// Variables in global memory become parameters, for a target that has no such variables. Those
  /// of CUDA always do, so that a command line can set and print them.
  bool passesVariables = false;
  /// The module is all the device code of a CUDA program, whose variables stay variables. Even if
  /// it has no kernel, only what kernels reach is kept.
  bool isWholeProgram = false;
  PassOptions passes = {};
};

Pipeline importPipeline(Dialect dialect, const ImportOptions &options = {});

/// The module must be valid IR. A call to an unknown function stays, for `verifyKernelIR` to
/// refuse.
llvm::Error importKernelIR(llvm::Module &module, const ImportOptions &options = {});

/// Makes the other kernels ordinary functions. Fails, and changes nothing, if `name` is no kernel.
llvm::Error keepOnlyKernel(llvm::Module &module, llvm::StringRef name);

/// Removes the functions that no kernel reaches, unless the module has no kernel.
void dropUnreachedFunctions(llvm::Module &module);

} // namespace lanewise
