// 64-bit integers, here called *longs*, for a Vulkan device without the capability Int64.
//
// The writer holds a long, and so an address, as a vector of two 32-bit words. These two passes
// take legalized code, and leave no instruction that computes with such a value as a whole.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise::spirv {

/// Rewrites the operations that do not come apart word by word in terms of those that do: division,
/// conversions from and to floats, switches, and a subgroup's reductions and scans.
void expandLongOperations(llvm::Module &module);

/// Computes each long as two separate words. An upper word that nothing reads is then dead code, so
/// an id that is truncated to an `int` costs only 32-bit arithmetic, and no range is assumed.
void splitLongs(llvm::Function &function);

} // namespace lanewise::spirv
