// Removes pointers to code, and with them virtual calls. A function's address becomes a number, and
// an indirect call a switch over the functions of its type:
//
//     p = &f;  p(x);      =>      p = 6;  switch (p) { case 6: f(x); break;  case 8: g(x); ... }
//
// Lanes that call different functions thus diverge as at any other branch.
#include "import/Passes.h"
#include "ir/KernelIR.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace lanewise {
namespace {

/// It depends only on the name, so a pointer from another file's kernel calls the same function or
/// none. It is even, because an odd pointer to a member function means a virtual one.
ConstantInt *numberOf(const Function &function) {
  return ConstantInt::get(Type::getInt64Ty(function.getContext()),
                          (xxh3_64bits(function.getName()) | 2) & ~uint64_t(1));
}

void makeSwitch(CallInst &call, ArrayRef<Function *> targets) {
  Function &caller = *call.getFunction();
  BasicBlock *before = call.getParent(), *after = before->splitBasicBlock(&call, "called");
  const auto newBlock = [&](const Twine &name) {
    return BasicBlock::Create(call.getContext(), name, &caller, after);
  };
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  SwitchInst *choice = builder.CreateSwitch(
      builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), newBlock("invalid"));
  PHINode *result = nullptr;
  if (!call.getType()->isVoidTy()) {
    result = PHINode::Create(call.getType(), targets.size(), call.getName(), after->begin());
    call.replaceAllUsesWith(result);
  }
  const auto finish = [&](Value *value) {
    if (result)
      result->addIncoming(value, builder.GetInsertBlock());
    builder.CreateBr(after);
  };
  for (Function *target : targets) {
    if (target->getFunctionType() != call.getFunctionType())
      continue;
    builder.SetInsertPoint(newBlock("call"));
    choice->addCase(numberOf(*target), builder.GetInsertBlock());
    auto *direct = builder.Insert(cast<CallInst>(call.clone()));
    direct->setCalledFunction(target);
    finish(direct);
  }
  builder.SetInsertPoint(choice->getDefaultDest());
  builder.CreateIntrinsic(Intrinsic::trap, {});
  finish(result ? Constant::getNullValue(call.getType()) : nullptr);
  call.eraseFromParent();
}

} // namespace

void removeFunctionPointers(Module &module) {
  SmallVector<Function *> targets;
  for (Function &function : module) {
    function.removeDeadConstantUsers();
    if (!function.hasAddressTaken(nullptr, false, true, false, false,
                                  /*IgnoreCastedDirectCall=*/true))
      continue;
    // An undefined function is one like `__cxa_pure_virtual`. A call through its address traps.
    if (!function.isDeclaration() && !isKernel(function))
      targets.push_back(&function);
    function.replaceUsesWithIf(ConstantExpr::getIntToPtr(numberOf(function), function.getType()),
                               [](const Use &use) {
                                 const auto *call = dyn_cast<CallBase>(use.getUser());
                                 return !call || !call->isCallee(&use);
                               });
  }
  SmallVector<CallInst *> calls;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && !call->isInlineAsm() && !isa<Function>(call->getCalledOperand()))
        calls.push_back(call);
  for (CallInst *call : calls)
    makeSwitch(*call, targets);
}

} // namespace lanewise
