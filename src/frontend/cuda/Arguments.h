// What clang is given for a CUDA file: arguments and headers.
#pragma once

#include "frontend/clang/Compilation.h"

namespace lanewise {

/// The number in `sm_80`: what device code is compiled for by default, and what the device reports.
constexpr unsigned defaultCudaArchitecture = 80;

/// The number in a name such as `sm_86` or `compute_90a`.
llvm::Expected<unsigned> cudaArchitectureNamed(llvm::StringRef name);

/// Clang's driver finds its own headers and the host's from this path. The program is not run.
std::string clangPath();

/// The macros that nvcc defines for files in any language, as flags.
std::vector<std::string> nvccMacros();

/// The flags of clang's driver for both passes over a CUDA file, the host's and the device's.
std::vector<std::string> commonCudaFlags(unsigned architecture);

/// The arguments of `clang -cc1` for the device's pass, with the folders of this machine's C and
/// C++ headers. `flags` are for clang's driver, and may include `-arch=sm_NN`.
llvm::Expected<std::vector<std::string>> cudaArguments(llvm::ArrayRef<std::string> flags);

/// The files of the toolkit's folder `include`.
std::vector<EmbeddedHeader> cudaHeaders();

} // namespace lanewise
