// The operations of reductions and scans, as plain instructions.
#pragma once

#include "ir/Builtins.h"

namespace lanewise {

llvm::Constant *identityOf(GroupOperation operation, llvm::Type *type);

llvm::Value *combine(llvm::IRBuilderBase &builder, GroupOperation operation, llvm::Value *left,
                     llvm::Value *right);

} // namespace lanewise
