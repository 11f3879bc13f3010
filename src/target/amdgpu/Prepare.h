// What a module exports, and the sizes that its kernels count on.
#pragma once

#include "ir/KernelIR.h"
#include "target/amdgpu/Processor.h"

namespace lanewise::amdgpu {

/// By its triple or, without one, by its calling conventions and intrinsics.
bool isAmdgpuIR(const llvm::Module &module);

/// The module's own if that names a system. Else HSA's, or PAL's if there are shaders.
llvm::Triple tripleFor(const llvm::Module &module);

/// The most lanes that the module needs in a wave, or 0. `lanes` is for code that does not say.
unsigned widestSubgroup(const llvm::Module &module, std::optional<unsigned> lanes);

/// Fails if AMDGPU IR was written for waves of another size.
llvm::Error checkWaveSize(const llvm::Module &module, const Processor &processor);

/// Gives `localSize` to the kernels, and fails if a size of theirs is not possible.
llvm::Error constrainKernels(llvm::Module &module, const std::optional<Size3> &localSize);

/// Unless the name is empty, hides everything in AMDGPU IR but that kernel or shader.
llvm::Error keepEntry(llvm::Module &module, llvm::StringRef name);

/// Leaves visible in kernel IR only the kernels or, if there are none, the public functions.
llvm::Error exportRoots(llvm::Module &module);

/// A variable that the module does not define is left to the loader, but a function is an error.
llvm::Error prepareForLoader(llvm::Module &module);

} // namespace lanewise::amdgpu
