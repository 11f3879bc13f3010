// Gives each lane its own part of every private variable.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Afterwards an alloca holds the variable of all `width` lanes, and each address in it depends on
/// the lane's number.
///
/// Where every access is in sight, elements are interleaved: lanes that use the same index then
/// touch adjacent memory. Otherwise each lane gets a whole copy, which any pointer can address.
void spreadPrivateMemory(llvm::Function &function, unsigned width);

} // namespace lanewise
