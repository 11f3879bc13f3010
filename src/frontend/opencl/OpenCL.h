// OpenCL C, compiled by clang in this process.
#pragma once

#include "support/SourceInput.h"

#include <llvm/IR/Module.h>

namespace lanewise {

struct Coverage;

/// The extensions and optional features that a kernel may use.
llvm::ArrayRef<llvm::StringLiteral> openCLExtensions();

/// Gives unoptimized IR for spir64 with line tables, in which builtins have their mangled names.
/// With `forAmdgpu`, the source sees `__AMDGCN__`, and may have that target's inline assembly and
/// builtins.
llvm::Expected<std::unique_ptr<llvm::Module>> compileOpenCL(const SourceInput &input,
                                                            bool forAmdgpu,
                                                            llvm::LLVMContext &context,
                                                            Coverage *coverage);

/// The compiler supports these, but the OpenCL driver does not offer them: its API cannot make such
/// images.
constexpr llvm::StringLiteral compilerOnlyExtensions[] = {
    "cl_khr_gl_msaa_sharing", "cl_khr_mipmap_image", "cl_khr_mipmap_image_writes"};

} // namespace lanewise
