// The steps that an OpenCL host asks for one by one: compile, link, and load the kernels.
#pragma once

#include "driver/Binary.h"
#include "driver/CpuKernel.h"
#include "target/cpu/Prepare.h"

namespace lanewise {

struct SourceUnit {
  std::string text;
  /// As `compileOpenCL` takes them.
  std::vector<std::string> flags;
  /// Names and texts, which `#include` finds before any file. The first of a name counts.
  std::vector<std::pair<std::string, std::string>> headers;
};

struct SpirvUnit {
  std::string bytes;
  /// The size in bytes of each specialization constant, by its `SpecId`.
  std::map<uint32_t, unsigned> constantBytes;
};

/// The bits of some of those constants.
using Specializations = std::map<uint32_t, uint64_t>;

/// Refuses what is not laid out as a module of SPIR-V for OpenCL.
llvm::Expected<SpirvUnit> acceptSpirv(llvm::StringRef bytes);

/// An executable holds only what its kernels reach. It has yet to pass `loadKernels`.
llvm::Expected<Binary> compileUnit(const SourceUnit &unit, Binary::Kind kind, const Cache &cache,
                                   llvm::raw_ostream &warnings);

llvm::Expected<Binary> compileUnit(const SpirvUnit &unit, const Specializations &constants,
                                   Binary::Kind kind, const Cache &cache);

llvm::Expected<Binary> linkBinaries(llvm::ArrayRef<Binary> inputs, Binary::Kind kind);

/// A kernel, and what a host may ask about it.
struct BuiltKernel {
  Signature signature;
  /// For each parameter, such as `restrict const`.
  std::vector<std::string> typeQualifiers;
  /// As the source would spell them: `reqd_work_group_size(8,1,1)`.
  std::string attributes;
  std::optional<unsigned> requiredSubgroupSize;
  cpu::MemoryUse memory;
  std::unique_ptr<CpuKernel> code;
};

/// Every refusal of a program comes from here. Machine code is left to each kernel's first launch.
llvm::Expected<std::vector<BuiltKernel>> loadKernels(const Binary &executable, const Cache &cache);

} // namespace lanewise
