// Random kernels for comparing race detectors. All have the parameters
// `(global uint *g, global uint *f, global uint *out)`: data, flags and results.
#pragma once

#include "abi/Launch.h"
#include "compiler/Compiler.h"

namespace lanewise::test {

/// The kernel of an even seed has no race. That of an odd seed had none until one barrier, fence or
/// atomic was removed or weakened, which usually leaves one.
///
/// Under any schedule a kernel ends, stays in bounds, reads nothing that is uninitialized, and has
/// the same pairs of racing lines. Each access has its own line. No stored value depends on a load,
/// except in `out`, whose contents do depend on the schedule.
struct RaceKernel {
  explicit RaceKernel(uint64_t seed);

  /// Compiles the source, and returns what `check` says of its kernel.
  std::string withKernel(llvm::function_ref<std::string(llvm::Function &)> check) const;
  /// Launches the kernel on buffers of zeros, which it needs.
  llvm::Error launch(llvm::Expected<std::unique_ptr<Executable>> executable) const;
  /// The launch, and the source with line numbers.
  std::string describe() const;

  /// OpenCL C or CUDA.
  Language language;
  std::string source;
  NDRange range;
  /// The device must have subgroups of this size.
  unsigned subgroupSize;
  /// The words in each parameter's buffer.
  std::array<unsigned, 3> bufferWords;
  /// The line that was weakened, or 0. A comment there has the original.
  unsigned weakenedLine = 0;
};

} // namespace lanewise::test
