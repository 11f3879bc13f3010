// Finds out where generic pointers point.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Gives each access the address space of what it reaches, where that is sure. A load through a
/// generic pointer counts as divergent, so this belongs before the analysis, and after inlining and
/// SROA. It does not change the control flow.
void inferAddressSpaces(llvm::Function &function);

} // namespace lanewise
