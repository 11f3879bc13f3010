// Barrier splitting: from one vector's code to a work-group's (Karrenberg and Hack, CC 2012).
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Cuts the function at its barriers into *regions*, and wraps each in a loop over the group's
/// vectors. Afterwards it has no `barrier` and no `sub_group_id`.
///
///     x = A;                      for (v : vectors) { x = A;  saved[v] = x; }
///     barrier();         =>
///     B(x);                       for (v : vectors) { B(saved[v]); }
///
/// After each loop, a switch goes to the region that the vectors stopped at, so barriers may be in
/// loops and branches. A vector that has returned is skipped in all later regions. Regions that
/// overlap too much share one loop (Regions.h), whose body begins with a switch to the region.
///
/// A `yield` also ends a region, but its vector goes on without the others (TurnTaking.h).
///
/// Returns the bytes of scratch memory that each vector needs for its values that live across a
/// barrier. Other values pass between regions through variables, so mem2reg should follow.
uint64_t loopOverVectors(llvm::Function &function);

} // namespace lanewise::cpu
