// Gives a lowered function the parameters that a host passes.
#pragma once

#include "frontend/mlir/Flatten.h"

namespace lanewise::mlir {

/// MLIR passes a memref as two pointers, an offset, sizes and strides. Here it is one buffer, and
/// what its type leaves open follows the other parameters if the function reads it. Replaces the
/// function.
llvm::Error exportFunction(llvm::Function &function, const Definition &definition);

} // namespace lanewise::mlir
