// The device code of a running CUDA program. Each kernel is loaded when it is first needed.
#pragma once

#include "compiler/CudaBinary.h"
#include "exec/cpu/LoadedKernel.h"

#include <llvm/IR/LLVMContext.h>

namespace lanewise {

/// A place at which a kernel may trap.
struct TrapSite {
  /// `FILE:LINE`, followed for an assertion by `: FUNCTION`.
  std::string place;
  /// Empty unless it is an assertion.
  std::string condition;
};

struct CudaKernel {
  /// The source's parameters, then dynamic shared memory if the kernel uses that, then a `TrapLog`
  /// if it has any `traps`. `largestGroup` heeds `__launch_bounds__`.
  Signature signature;
  std::vector<TrapSite> traps;
  uint64_t staticSharedBytes = 0, privateBytes = 0;
  std::unique_ptr<LoadedKernel> code;
};

/// Thread-safe. Loading compiles, and needs the stack for that.
class CudaProgram {
public:
  /// The binary must be executable, and its bitcode must stay while anything is left to load.
  CudaProgram(const CudaBinary &binary, Cache cache, DataSegment::HostVariables managed)
      : binary(binary), cache(std::move(cache)), managed(std::move(managed)) {}

  /// Null if the program has no variables.
  llvm::Expected<std::shared_ptr<const DataSegment>> loadData();
  llvm::Expected<CudaKernel> loadKernel(llvm::StringRef symbol);

private:
  llvm::Expected<llvm::Module &> read();

  const CudaBinary binary;
  const Cache cache;
  const DataSegment::HostVariables managed;
  /// For what follows.
  ForkSafeMutex mutex;
  /// The digest of the bitcode. Empty until the data has been loaded.
  std::string identity;
  std::shared_ptr<const DataSegment> data;
  std::optional<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
};

struct ManagedVariable {
  uint64_t bytes = 0;
  /// Empty for zeros.
  std::string initialValue;
};

/// The `__managed__` variables by name. This reads no function, and so needs little time or stack.
llvm::Expected<llvm::StringMap<ManagedVariable>> managedVariablesOf(const CudaBinary &binary);

} // namespace lanewise
