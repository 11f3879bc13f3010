// Reads SPIR-V, for kernels or for shaders of any stage.
#pragma once

#include "ir/KernelIR.h"

#include <llvm/Support/MemoryBufferRef.h>

#include <map>
#include <memory>
#include <string>

namespace lanewise {

struct SpirvOptions {
  /// If not, the module is only analyzed: it may have any stage and any instruction (ir/Shader.h),
  /// and a specialization constant stands for every value that it could be given.
  bool toRun = false;
  /// If not empty, the other entry points are left out.
  std::string entryPoint = {};
  /// For a shader whose work-group size is made of specialization constants.
  std::optional<Size3> localSize = std::nullopt;
  /// The bits of specialization constants, by their `SpecId`.
  std::map<uint32_t, uint64_t> specializations = {};
  /// The arguments that a launch names. `maps[3]` gives an array without a size four elements.
  std::vector<std::string> arguments = {};
  /// It will be linked, so its exported functions are wanted beside any entry points.
  bool keepsExports = false;
};

/// Takes a binary module in either byte order, or assembly text. The result may call functions of
/// OpenCL C, which `importKernelIR` expands. All other calls are inlined.
llvm::Expected<std::unique_ptr<llvm::Module>>
readSpirv(llvm::MemoryBufferRef input, const SpirvOptions &options, llvm::LLVMContext &context);

/// The size in bytes of each specialization constant, by its `SpecId`. Takes only a binary module
/// for a 64-bit OpenCL device.
llvm::Expected<std::map<uint32_t, unsigned>> specializationsOf(llvm::MemoryBufferRef input);

} // namespace lanewise
