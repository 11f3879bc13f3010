// Mends how clang assigns to a component of a vector.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// For `p->x = 1`, clang loads the whole vector, changes it and stores it back. That would undo
/// another work-item's `p->y = 2`. This stores only the components that are assigned.
void storeOnlyAssignedComponents(llvm::Function &function);

} // namespace lanewise
