// Operands that are a scalar if they have one component, and else a vector.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

llvm::SmallVector<llvm::Value *, 4> splitComponents(llvm::IRBuilderBase &builder,
                                                    llvm::Value *value);
llvm::Value *joinComponents(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> parts);

} // namespace lanewise
