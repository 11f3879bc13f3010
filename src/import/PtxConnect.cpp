// What inline PTX does to a thread beyond its own function. Code often wraps `add.cc` and `addc` in
// one function each, so the carry flag must pass between them, and `exit` must leave all callers.
// Both become local matters once such functions are inlined.
#include "import/Passes.h"
#include "import/PtxEmitter.h"
#include "ir/KernelIR.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise {
namespace {

SmallVector<CallInst *> directCallsIn(Function &function) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction())
      calls.push_back(call);
  return calls;
}

/// Inlines the callees that use the flag or exit, and returns whether the function then does.
/// `known` has the answers so far. A function that is still being visited counts as false.
bool gather(Function &function, DenseMap<const Function *, bool> &known) {
  if (const auto [entry, isNew] = known.try_emplace(&function, false); !isNew)
    return entry->second;
  bool isAffected = is_contained({ptx::carryFunction, ptx::exitFunction}, function.getName());
  for (CallInst *call : directCallsIn(function))
    if (gather(*call->getCalledFunction(), known)) {
      isAffected = true;
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
  return known[&function] = isAffected;
}

void allocateCarry(Function &function) {
  AllocaInst *flag = nullptr;
  for (CallInst *call : directCallsIn(function)) {
    if (call->getCalledFunction()->getName() != ptx::carryFunction)
      continue;
    if (!flag) {
      IRBuilder<> builder(&function.getEntryBlock().front());
      flag = builder.CreateAlloca(builder.getInt1Ty(), nullptr, "carry");
      builder.CreateStore(builder.getFalse(), flag);
    }
    call->replaceAllUsesWith(flag);
    call->eraseFromParent();
  }
}

void returnAtExits(Function &kernel) {
  for (CallInst *call : directCallsIn(kernel)) {
    if (call->getCalledFunction()->getName() != ptx::exitFunction)
      continue;
    BasicBlock *block = call->getParent();
    block->splitBasicBlock(call);
    block->getTerminator()->eraseFromParent();
    IRBuilder<>(block).CreateRetVoid()->setDebugLoc(call->getDebugLoc());
  }
  removeUnreachableBlocks(kernel);
}

} // namespace

void connectPtx(Module &module) {
  const bool exits = module.getFunction(ptx::exitFunction);
  if (!exits && !module.getFunction(ptx::carryFunction))
    return;
  DenseMap<const Function *, bool> known;
  for (Function &function : module)
    gather(function, known);
  for (Function &function : module) {
    allocateCarry(function);
    if (exits && isKernel(function) && !function.isDeclaration())
      returnAtExits(function);
  }
}

} // namespace lanewise
