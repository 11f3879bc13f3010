// LLVM's analyses of a function's loops, for a pass that runs outside its pass manager.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace lanewise::cpu {

struct LoopAnalyses {
  explicit LoopAnalyses(llvm::Function &function)
      : dominators(function), loops(dominators),
        libraryTable(function.getParent()->getTargetTriple()), library(libraryTable),
        assumptions(function), evolution(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl libraryTable;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

} // namespace lanewise::cpu
