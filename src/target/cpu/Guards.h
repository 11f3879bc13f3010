// Turns the guards at a kernel's start into the bounds of its launch.
//
//     int x = get_global_id(0) + left;        With left = 10 and n = 100, only the work-items 0 to
//     89 if (x < n) { ... }                      are run, in code that has no test and no mask.
//
// A *guard* compares a global id plus a uniform term with a uniform bound, before the kernel has
// had any effect, and a work-item that fails it returns without one.
#pragma once

#include "abi/CpuLaunch.h"
#include "target/cpu/Formulas.h"

#include <llvm/IR/InstrTypes.h>

namespace lanewise::cpu {

/// A work-item goes on if `index predicate bound`, where `index` grows with its id along
/// `dimension`, modulo the width of its type.
struct Guard {
  unsigned dimension;
  llvm::CmpInst::Predicate predicate;
  FormulaIndex index;
  FormulaIndex bound;
};

/// `formulas` must be empty, so that this finds the same guards as `removeGuards`.
std::vector<Guard> findGuards(llvm::Function &kernel, FormulaBuilder &formulas);

/// Makes every guard pass.
void removeGuards(llvm::Function &kernel);

/// The work-items that pass all guards, or nothing if they do not form a box, as for `x != 3`.
/// Every global id must be less than 2^31.
std::optional<Box> clip(llvm::ArrayRef<Guard> guards, llvm::ArrayRef<FormulaNode> nodes,
                        const FormulaValues &values, const Size3 &globalSize);

} // namespace lanewise::cpu
