// The device code of a CUDA file, compiled by clang in this process with our own headers.
#pragma once

#include "support/SourceInput.h"
#include "transform/Pipeline.h"

#include <llvm/IR/Module.h>

namespace lanewise {

struct Coverage;
class Preambles;

struct CudaRequest {
  /// If it has template arguments, as in `sum<float, 256>`, that instance is made and gets exactly
  /// that name.
  llvm::StringRef kernel;
  /// If not null, the instances that only skipped host functions launch are made too.
  Coverage *coverage = nullptr;
  /// No host function is skipped, and kernels keep the names by which host code registers them.
  bool isWholeProgram = false;
  /// If not null, the headers at the top of the file are parsed once and kept here.
  Preambles *preambles = nullptr;
};

/// Gives unoptimized IR for nvptx64 with line tables, in which kernels have the source's names.
llvm::Expected<std::unique_ptr<llvm::Module>> compileCuda(const SourceInput &input,
                                                          const CudaRequest &request,
                                                          llvm::LLVMContext &context,
                                                          const PassOptions &passes);

/// Marks a function that is defined in one of our headers or in the C++ library.
constexpr llvm::StringLiteral systemHeaderAttribute = "lanewise.system-header";
/// The passes that `compileCuda` ends with.
Pipeline cudaPipeline();

} // namespace lanewise
