// Rewrites scalar code so that its accesses become cheaper ones when they are widened.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Where addresses depend on the lane's number:
/// - neighbouring fields and elements are loaded and stored together, as vectors;
/// - vectors of bytes or shorts are moved as whole words;
/// - a counter that starts at a different value in each lane becomes that value plus a counter that
///   all lanes share.
void simplifyAddresses(llvm::Function &function);

} // namespace lanewise
