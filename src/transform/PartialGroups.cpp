#include "transform/PartialGroups.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/Retype.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Replaces each query for which `answer` gives a value.
void replaceQueries(Function &function,
                    function_ref<Value *(IRBuilder<> &, BuiltinId, ArrayRef<Value *>)> answer) {
  SmallVector<CallInst *> queries;
  for (Instruction &instruction : instructions(function))
    if (const Builtin *entry = builtinOf(instruction); entry && entry->kind == BuiltinKind::Query)
      queries.push_back(cast<CallInst>(&instruction));
  for (CallInst *call : queries) {
    IRBuilder<> builder(call);
    if (Value *result = answer(builder, builtinOf(*call)->id, SmallVector<Value *>(call->args()))) {
      call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }
}

Value *divideUp(IRBuilder<> &builder, Value *count, Value *size) {
  Value *one = ConstantInt::get(count->getType(), 1);
  return builder.CreateAdd(builder.CreateUDiv(builder.CreateSub(count, one), size), one);
}

Value *answerInPart(IRBuilder<> &builder, ArrayRef<Argument *> facts, BuiltinId id,
                    ArrayRef<Value *> operands) {
  using enum WholeLaunchFact;
  const auto fact = [&](WholeLaunchFact which, Value *dimension) {
    Value *result = builder.getInt64(which != FirstGroup);
    for (const unsigned each : seq(3U))
      if (Value *asked = builder.CreateICmpEQ(dimension, builder.getInt32(each));
          asked != builder.getFalse()) {
        Value *value = facts[3 * unsigned(which) + each];
        result = asked == builder.getTrue() ? value : builder.CreateSelect(asked, value, result);
      }
    return result;
  };
  switch (id) {
  case BuiltinId::GroupId:
    return builder.CreateAdd(createBuiltinCall(builder, id, operands),
                             fact(FirstGroup, operands[0]));
  case BuiltinId::GlobalSize:
    return fact(GlobalSize, operands[0]);
  case BuiltinId::EnqueuedLocalSize:
    return fact(LocalSize, operands[0]);
  case BuiltinId::NumGroups: {
    Value *global = fact(GlobalSize, operands[0]);
    return divideUp(builder, global, fact(LocalSize, operands[0]));
  }
  case BuiltinId::GlobalOffset: {
    Value *first = fact(FirstGroup, operands[0]);
    Value *before = builder.CreateMul(first, fact(LocalSize, operands[0]));
    return builder.CreateSub(createBuiltinCall(builder, id, operands), before);
  }
  case BuiltinId::EnqueuedNumSubGroups: {
    Value *items = builder.getInt64(1);
    for (const unsigned dimension : seq(3U))
      items = builder.CreateMul(items, fact(LocalSize, builder.getInt32(dimension)));
    items = builder.CreateTrunc(items, builder.getInt32Ty());
    return divideUp(builder, items, createBuiltinCall(builder, BuiltinId::MaxSubGroupSize));
  }
  default:
    return nullptr;
  }
}

} // namespace

void assumeWholeGroups(Module &module) {
  for (Function &function : module) {
    if (allowsPartialGroups(function))
      function.removeFnAttr(uniformGroupsAttribute);
    replaceQueries(function,
                   [](IRBuilder<> &builder, BuiltinId id, ArrayRef<Value *> operands) -> Value * {
                     if (id == BuiltinId::EnqueuedLocalSize)
                       return createBuiltinCall(builder, BuiltinId::LocalSize, operands);
                     if (id == BuiltinId::EnqueuedNumSubGroups)
                       return createBuiltinCall(builder, BuiltinId::NumSubGroups);
                     return nullptr;
                   });
  }
}

void runAsPartOfLaunch(Function &kernel) {
  SmallVector<Type *> types(kernel.getFunctionType()->params());
  const size_t own = types.size();
  types.append(size_t(3) * wholeLaunchFacts, Type::getInt64Ty(kernel.getContext()));
  Function &part = *withParameterTypes(kernel, types);
  part.removeFnAttr(uniformGroupsAttribute);
  part.setMetadata("reqd_work_group_size", nullptr);
  const SmallVector<Argument *> facts(make_pointer_range(drop_begin(part.args(), own)));
  replaceQueries(part, [&](IRBuilder<> &builder, BuiltinId id, ArrayRef<Value *> operands) {
    return answerInPart(builder, facts, id, operands);
  });
}

} // namespace lanewise
