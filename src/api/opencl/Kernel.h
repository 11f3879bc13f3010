// Kernel objects: a built kernel with the arguments that the host has set.
#pragma once

#include "api/opencl/Program.h"

namespace lanewise::opencl {

class Kernel : public Object<Kernel, _cl_kernel, CL_INVALID_KERNEL> {
public:
  struct KernelArgument {
    bool isSet = false;
    /// Not a reference: the specification forbids a kernel to keep its arguments alive.
    cl_mem memory = nullptr;
    uint64_t memorySerial = 0;
    /// Instead of `memory`, from clSetKernelArgSVMPointer.
    const void *pointer = nullptr;
    uint64_t localBytes = 0;
    /// For a by-value argument, its offset in `values`.
    size_t offset = 0;
  };

  Kernel(Program &program, std::shared_ptr<const BuiltKernel> built);
  ~Kernel() { --program->kernelCount; }

  /// The local memory of its variables, plus that of the arguments that have been set.
  uint64_t localBytes() const;
  size_t subgroupSize() const { return built->requiredSubgroupSize.value_or(defaultSubgroupSize); }

  const Ref<Program> program;
  const std::shared_ptr<const BuiltKernel> built;
  std::vector<KernelArgument> arguments;
  /// The bytes of the by-value arguments. Each is aligned if the start has `valueAlignment`.
  std::vector<std::byte> values;
  llvm::Align valueAlignment;
};

} // namespace lanewise::opencl
