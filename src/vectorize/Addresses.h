// Rewrites scalar code so that its accesses become cheaper ones when they are widened.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// For accesses whose address depends on the lane number:
/// - adjacent scalar loads or stores, such as of `p[i].x` and `p[i].y`, become one vector access;
/// - a vector of bytes or shorts is loaded and stored as 32-bit words;
/// - an `int` that LLVM has turned into shifts of 64 bits becomes an `int` again;
/// - an unsigned index into a small buffer is extended by its sign, which is 0;
/// - an induction variable with a divergent start, as in `for (i = id; ; i += n)`, becomes that
///   start plus a uniform induction variable.
void simplifyAddresses(llvm::Function &function);

} // namespace lanewise
