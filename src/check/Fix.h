// Adds the NonUniform decorations that a SPIR-V module lacks.
#pragma once

#include "check/Finding.h"

#include <llvm/Support/MemoryBufferRef.h>

namespace lanewise::check {

/// `module` is one that the reader has accepted. The result has its form, text or either byte
/// order, and differs only by the decorations, and the capabilities and extension that they need.
llvm::Expected<std::string> addNonUniform(llvm::MemoryBufferRef module,
                                          const std::set<Undecorated> &operands);

} // namespace lanewise::check
