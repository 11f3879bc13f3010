// The stored form of a CUDA file's device code, which lanewise-nvcc puts into an object file and
// the host code hands to `__cudaRegisterFatBinary`. docs/nvcc.md describes the format.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace lanewise {

struct CudaBinary {
  /// Stored binaries hold these numbers, so they must never change.
  enum Kind : uint32_t {
    /// IR for nvptx64 as the front end gives it, which a device link has yet to join with others.
    Relocatable = 1,
    /// Verified kernel IR. A kernel is found by `symbolOf`. If it uses `extern __shared__` memory,
    /// it has one more parameter than in the source, a buffer in local memory. Each variable that
    /// the host can name has `programDataMetadata` with its mangled name.
    Executable = 2,
  };
  Kind kind = Executable;
  /// The number in `sm_80`, for which the code saw `__CUDA_ARCH__`.
  uint32_t architecture = 80;
  /// Whether a variable has `managedMetadata`, so that the host needs it before any launch.
  bool hasManagedVariables = false;
  /// Not owned.
  llvm::StringRef bitcode;
};

std::string encodeCudaBinary(const CudaBinary &binary);

/// Reads the binary at the start of `bytes`, and drops it from them. Refuses one that is damaged,
/// or of a later version.
llvm::Expected<CudaBinary> consumeCudaBinary(llvm::StringRef &bytes);
/// The same for a binary in a running program, which only tells where it starts.
llvm::Expected<CudaBinary> cudaBinaryAt(const void *start);

} // namespace lanewise
