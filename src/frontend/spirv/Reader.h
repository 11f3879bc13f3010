// Reads SPIR-V, for kernels or for shaders of any stage.
#pragma once

#include "ir/KernelIR.h"

#include <llvm/Support/MemoryBufferRef.h>

#include <map>
#include <memory>
#include <string>

namespace lanewise {

/// A specialization constant as a user sets it.
struct StatedConstant {
  /// Its `SpecId` in decimal, or its name.
  std::string id;
  std::string value;
};

struct SpirvOptions {
  /// If false, the module is only analyzed: it may have any stage and any instruction
  /// (ir/Shader.h), and a specialization constant without a given value is unknown but uniform
  /// (ir/Specialization.h).
  bool toRun = false;
  /// If not empty, the other entry points are left out.
  std::string entryPoint = {};
  /// The launch's local size, for a shader that takes it from specialization constants.
  std::optional<Size3> localSize = std::nullopt;
  /// The bits of specialization constants, by their `SpecId`.
  std::map<uint32_t, uint64_t> specializations = {};
  /// More of them. A later one wins, and one that the module lacks is ignored, unless its id is
  /// among `requiredConstants`.
  std::vector<StatedConstant> statedConstants = {};
  std::vector<std::string> requiredConstants = {};
  /// The number of elements in each array of descriptors that the shader declares without a size,
  /// by the array's name.
  std::map<std::string, uint64_t> descriptorCounts = {};
  /// The module will be linked, so its exported functions are translated as well as its entry
  /// points.
  bool keepsExports = false;
};

/// Takes a binary module in either byte order, or assembly text. Calls to the module's own
/// functions are inlined. The result must still go through `importKernelIR`.
llvm::Expected<std::unique_ptr<llvm::Module>>
readSpirv(llvm::MemoryBufferRef input, const SpirvOptions &options, llvm::LLVMContext &context);

/// The size in bytes of each specialization constant, by its `SpecId`. Takes only a binary module
/// for a 64-bit OpenCL device.
llvm::Expected<std::map<uint32_t, unsigned>> specializationsOf(llvm::MemoryBufferRef input);

} // namespace lanewise
