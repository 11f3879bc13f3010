// The steps that an OpenCL host asks for one by one: compile, link, and load the kernels.
#pragma once

#include "compiler/Binary.h"
#include "compiler/Cache.h"
#include "compiler/Compiler.h"

namespace lanewise {

struct SourceUnit {
  std::string text;
  /// Compiler flags, such as `-DN=4`.
  std::vector<std::string> flags;
  /// Names and texts, which `#include` finds before any file. The first of a name counts.
  std::vector<std::pair<std::string, std::string>> headers;
};

struct SpirvUnit {
  std::string bytes;
  /// The size in bytes of each specialization constant, by its `SpecId`.
  std::map<uint32_t, unsigned> constantBytes;
};

/// The values that a host has set for specialization constants, by their `SpecId`.
using Specializations = std::map<uint32_t, uint64_t>;

/// Fails unless the bytes are a well-formed SPIR-V module for OpenCL.
llvm::Expected<SpirvUnit> acceptSpirv(llvm::StringRef bytes);

/// For an executable, functions that no kernel calls are dropped. Unsupported code is refused only
/// later, by `loadProgram`.
llvm::Expected<Binary> compileUnit(const SourceUnit &unit, Binary::Kind kind, const Cache &cache,
                                   llvm::raw_ostream &warnings);

llvm::Expected<Binary> compileUnit(const SpirvUnit &unit, const Specializations &constants,
                                   Binary::Kind kind, const Cache &cache);

llvm::Expected<Binary> linkBinaries(llvm::ArrayRef<Binary> inputs, Binary::Kind kind);

llvm::Expected<SourceModule> kernelIROf(const Binary &executable);

} // namespace lanewise
