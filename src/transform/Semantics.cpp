#include "transform/Semantics.h"

#include "ir/Builtins.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Other work-items write through a `restrict` pointer while this one waits at a barrier, which
/// `noalias` would deny.
void dropNoAliasAcrossBarriers(Module &module) {
  const auto synchronizes = [](const Function &function) {
    const Builtin *row = builtinOf(function);
    return row && row->kind == BuiltinKind::Synchronization;
  };
  if (none_of(module, synchronizes))
    return;
  for (Function &function : module) {
    for (Argument &argument : function.args())
      argument.removeAttr(Attribute::NoAlias);
    for (Instruction &instruction : instructions(function))
      instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
  }
}

/// Dividing by zero gives some value in a kernel, and undefined behaviour in LLVM.
void guardDivisors(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    if (!instruction.isIntDivRem())
      continue;
    IRBuilder<> builder(&instruction);
    Value *divisor = instruction.getOperand(1);
    instruction.setOperand(1,
                           builder.CreateBinaryIntrinsic(Intrinsic::umax, divisor,
                                                         ConstantInt::get(divisor->getType(), 1)));
  }
}

} // namespace

void keepKernelSemantics(Module &module) {
  dropNoAliasAcrossBarriers(module);
  for (Function &function : module)
    guardDivisors(function);
}

} // namespace lanewise
