// Gives a function other parameter types, which LLVM cannot do in place.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Moves the body of a function that nothing calls to a new one, and erases the old. A parameter
/// whose type changes loses its attributes; the caller must mend its users.
llvm::Function *withParameterTypes(llvm::Function &function, llvm::ArrayRef<llvm::Type *> types);

} // namespace lanewise
