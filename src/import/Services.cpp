// The functions of C's library that CUDA gives to device code, other than math and `printf`.
#include "import/Passes.h"
#include "ir/Builtins.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Null if the call is no such function, or does not have its type.
Value *expandService(CallInst &call, StringRef name) {
  IRBuilder<> builder(&call);
  Type *type = call.getType(), *word = builder.getInt64Ty();
  const auto takes = [&](ArrayRef<Type *> types) {
    return call.getFunctionType()->params() == types;
  };
  name.consume_front("llvm.nvvm.read.ptx.sreg.");
  if (is_contained({"clock", "clock64", "globaltimer"}, name) && type->isIntegerTy())
    return builder.CreateZExtOrTrunc(createBuiltinCall(builder, BuiltinId::Clock), type);
  if (name == "malloc" && takes(word) && type->isPointerTy())
    return builder.CreateIntToPtr(
        createBuiltinCall(builder, BuiltinId::Allocate, {call.getArgOperand(0)}), type);
  if (name == "free" && takes(builder.getPtrTy()) && type->isVoidTy())
    return createBuiltinCall(builder, BuiltinId::Release,
                             {builder.CreatePtrToInt(call.getArgOperand(0), word)});
  return nullptr;
}

} // namespace

void expandServices(Module &module) {
  for (Function &callee : module)
    if (callee.isDeclaration())
      for (User *user : make_early_inc_range(callee.users()))
        if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &callee)
          if (Value *result = expandService(*call, callee.getName())) {
            call->replaceAllUsesWith(result);
            call->eraseFromParent();
          }
}

} // namespace lanewise
