// A permutation of a vector's lanes by indices that are known only at run time.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// On a function: the number of 32-bit lanes that one instruction of x86 permutes, 8 or 16.
constexpr llvm::StringLiteral permuteLanesAttribute = "lanewise.permute-lanes";

/// Lane i of the result is `values[from[i]]`. `from` is a vector of i32 with indices in range.
llvm::Value *permute(llvm::IRBuilderBase &builder, llvm::Value *values, llvm::Value *from);

} // namespace lanewise
