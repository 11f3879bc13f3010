// Finds the loads of local memory that cannot race, so that the monitor need not see them.
//
// A *phase* is the code that a work-group can run from its start, or from a barrier for local
// memory, until the next such barrier. A load cannot race if none of its phases may write to its
// variable. That holds for the inner loop of most tiled kernels:
//
//     tile[me] = in[i];  barrier();  for (...) sum += tile[j];  barrier();
//
// A work-item that goes round a barrier breaks this, and is reported for that.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace lanewise {

/// The kernel must have its calls inlined. Each load in the result has one root (Origins.h).
llvm::DenseSet<const llvm::Instruction *> findRacelessLoads(llvm::Function &kernel);

} // namespace lanewise
