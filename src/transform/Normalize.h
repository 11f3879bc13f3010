// Brings any control flow into the one form that the vectorizer takes.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Gives each irreducible cycle a new header that dispatches to its entries. No block is copied,
/// so convergent operations stay as they are.
void makeReducible(llvm::Function &function);

/// Afterwards every block is reachable, at most one has no successor, and every cycle is a natural
/// loop with a preheader, one latch and exit blocks of its own. A value leaves a loop only through
/// a phi in an exit block.
void normalizeControlFlow(llvm::Function &function);

} // namespace lanewise
