// What code for a whole work-group is built from.
#pragma once

#include "ir/Builtins.h"

namespace lanewise {

/// The operands of a barrier.
constexpr unsigned localMemoryFence = 1, globalMemoryFence = 2;
constexpr unsigned allMemoryFence = localMemoryFence | globalMemoryFence;

/// Numbers the ids that `idAlong` gives, x fastest. `size` is the query for their bounds.
llvm::Value *linearize(llvm::IRBuilderBase &builder, BuiltinId size,
                       llvm::function_ref<llvm::Value *(unsigned)> idAlong);

/// The work-item's number in its work-group, as i64.
llvm::Value *localLinearId(llvm::IRBuilderBase &builder);

/// The variable of that name in local memory, which is made if it is not there. The name has a dot,
/// so that it is no variable of the source.
llvm::GlobalVariable *localVariable(llvm::Module &module, llvm::StringRef name, llvm::Type *type);

} // namespace lanewise
