// Gives a work-group's code the interface that the runtime calls (abi/CpuLaunch.h).
#pragma once

#include "abi/CpuLaunch.h"
#include "target/cpu/Specialization.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Replaces `group`, which already loops over its vectors, by a GroupFunction named `name`. All
/// builtins but those of the math library are lowered. Fills in `layout.localBytes`.
llvm::Function *makeGroupFunction(llvm::Function &group, const llvm::Twine &name,
                                  const Specialization &assumed, GroupLayout &layout);

} // namespace lanewise::cpu
