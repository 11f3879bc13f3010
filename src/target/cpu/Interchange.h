// Moves the loop over work-items inside a loop that walks down columns (Kim, El Hajj, Stratton,
// Lumetta and Hwu, CGO 2015), so that memory is read along its rows:
//
//     for (vector)                               for (chunk)
//       for (k) sum += a[k][x];        =>          for (vector)
//                                                    for (k in chunk) sum[vector] += a[k][x];
//
// It only puts a barrier before each chunk. Splitting at barriers (target/cpu/Barriers.h) does the
// rest. Each work-item still does its own operations in the same order.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// `function` is the code of one lane. A loop is left alone unless all work-items that have not
/// returned reach it together, and run it equally often.
void interchangeLoops(llvm::Function &function, unsigned width, unsigned chunk);

} // namespace lanewise::cpu
