// Makes a kernel ready to run on this machine.
#pragma once

#include "compiler/Cpu.h"
#include "runtime/Watch.h"

namespace lanewise {

/// Takes a copy of the kernel, and compiles it at the first launch of each class.
llvm::Expected<std::unique_ptr<Executable>>
loadOnCpu(const llvm::Function &kernel, const CpuOptions &options, const Watch &watch = {});

} // namespace lanewise
