// The storage of a program's `__managed__` variables.
#pragma once

#include "api/cuda/Memory.h"
#include "exec/cpu/CudaProgram.h"

namespace lanewise::cuda {

/// Thread-safe, once `declared` has been set.
class ManagedVariables {
public:
  llvm::StringMap<ManagedVariable> declared;

  /// Makes a variable's stand-in in host code its storage.
  void adopt(llvm::StringRef name, llvm::MutableArrayRef<std::byte> standIn);
  /// Null if no such variable is declared. Clang gives a static one no stand-in unless host code
  /// uses it, and such a variable gets memory of its own here.
  void *addressOf(llvm::StringRef name);

  /// Gives each its initial value again.
  void reset();
  /// For when the stand-ins are about to be unmapped.
  void forgetStandIns();

private:
  void initialize(llvm::StringRef name, const Block &block, bool isZero) const;

  ForkSafeMutex mutex;
  llvm::StringMap<BlockRef> blocks;
};

} // namespace lanewise::cuda
