// Finds the loops in which a work-item may be waiting for another one.
//
// Such a loop *polls*: whether it ends depends on an atomic or volatile read, which can give the
// same result in every iteration until somebody else writes. These poll nothing:
//
//     do { old = *p; } while (cas(p, old, old + x) != old);    // fails only if another succeeded
//     while ((i = atomic_add(next, 1)) < n) work(i);           // changes what it reads
//     while (cas(&table[slot], EMPTY, key) != EMPTY) ++slot;   // reads somewhere else each time
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace lanewise {

struct WaitLoop {
  llvm::Loop *loop;
  llvm::SmallVector<llvm::Instruction *, 1> polls;
};

/// The function must be inlined and in SSA form. Irreducible cycles are not seen.
std::vector<WaitLoop> findWaitLoops(llvm::Function &function, const llvm::LoopInfo &loops);

/// The address of a load, a store or an atomic. Null for any other instruction.
const llvm::Value *addressOf(const llvm::Instruction &access);

/// Whether an atomic may change what it reads. `atomic_add(p, 0)` does not, for example.
bool changesMemory(const llvm::Instruction &poll);

} // namespace lanewise
