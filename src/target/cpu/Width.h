// Chooses how many work-items share a vector, from an estimate of what each choice costs.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

struct WidthChoice {
  unsigned width;
  /// For the kernel's author.
  llvm::StringRef reason;
};

/// One lane if gathers would cost more than vectors save; several registers' worth if a small loop
/// would wait for its own results; else `nativeWidth`. The kernel must be inlined.
WidthChoice bestWidth(llvm::Function &kernel, unsigned nativeWidth);

} // namespace lanewise::cpu
