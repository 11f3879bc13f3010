// The C header that lets a plain program launch the kernels of an object file.
#pragma once

#include "abi/CpuLaunch.h"
#include "abi/Launch.h"

namespace lanewise::cpu {

/// Replaces each character that a C identifier cannot have by `_` and two hexadecimal digits.
std::string asIdentifier(llvm::StringRef name);

/// A kernel that gets a launch function. It must have no images and no printf.
struct ExportedCode {
  std::string symbol;
  GroupLayout layout;
};

struct ExportedKernel {
  Signature signature;
  /// Empty if the code serves any.
  std::optional<Size3> localSize;
  ExportedCode general;
  /// Faster code for the launches that pass the function `test` (target/cpu/LaunchTest.h).
  std::optional<ExportedCode> special = std::nullopt;
  std::string test = {};
  TileShape tile = {};
};

std::string headerFor(llvm::ArrayRef<ExportedKernel> kernels);

} // namespace lanewise::cpu
