#include "target/cpu/TurnTaking.h"

#include "ir/Builtins.h"

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Opens the barrier for all vectors. Returns whether any has not finished.
Value *openBarrier(IRBuilderBase &builder, const VectorArrays &arrays,
                   const VectorArrays::Array &waitingAt, Value *vectors) {
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *loop = BasicBlock::Create(builder.getContext(), "turn.open", before->getParent());
  BasicBlock *done = BasicBlock::Create(builder.getContext(), "turn.opened", before->getParent());
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode *vector = builder.CreatePHI(builder.getInt32Ty(), 2);
  PHINode *anyBefore = builder.CreatePHI(builder.getInt1Ty(), 2);
  Value *address = arrays.address(builder, waitingAt, vector);
  Value *region = builder.CreateLoad(builder.getInt32Ty(), address);
  Value *goesOn = builder.CreateICmpNE(region, builder.getInt32(finished));
  builder.CreateStore(
      builder.CreateSelect(goesOn, builder.CreateAnd(region, ~blockedAtBarrier), region), address);
  Value *any = builder.CreateOr(anyBefore, goesOn);
  Value *next = builder.CreateAdd(vector, builder.getInt32(1));
  builder.CreateCondBr(builder.CreateICmpULT(next, vectors), loop, done);
  vector->addIncoming(builder.getInt32(0), before);
  vector->addIncoming(next, loop);
  anyBefore->addIncoming(builder.getFalse(), before);
  anyBefore->addIncoming(any, loop);
  builder.SetInsertPoint(done);
  return any;
}

} // namespace

Value *chooseNextRegion(IRBuilderBase &builder, const VectorArrays &arrays,
                        const VectorArrays::Array &waitingAt, BasicBlock &exit) {
  BasicBlock *start = builder.GetInsertBlock();
  Function &function = *start->getParent();
  const auto newBlock = [&](const Twine &name) {
    return BasicBlock::Create(function.getContext(), name, &function);
  };
  Type *word = builder.getInt32Ty();
  IRBuilder<> atEntry(&function.getEntryBlock().front());
  AllocaInst *lastVector = atEntry.CreateAlloca(word);
  atEntry.CreateStore(builder.getInt32(0), lastVector);
  Value *vectors = createBuiltinCall(builder, BuiltinId::NumSubGroups);
  BasicBlock *test = newBlock("turn.test"), *blocked = newBlock("turn.blocked"),
             *none = newBlock("turn.none"), *chosen = newBlock("turn.chosen");
  builder.CreateBr(test);

  builder.SetInsertPoint(test);
  PHINode *tested = builder.CreatePHI(word, 2);
  Value *vector = builder.CreateAdd(builder.CreateLoad(word, lastVector), builder.getInt32(1));
  vector =
      builder.CreateSelect(builder.CreateICmpULT(vector, vectors), vector, builder.getInt32(0));
  builder.CreateStore(vector, lastVector);
  Value *region = builder.CreateLoad(word, arrays.address(builder, waitingAt, vector));
  builder.CreateCondBr(builder.CreateICmpULT(region, builder.getInt32(blockedAtBarrier)), chosen,
                       blocked);

  builder.SetInsertPoint(blocked);
  Value *count = builder.CreateAdd(tested, builder.getInt32(1));
  builder.CreateCondBr(builder.CreateICmpULT(count, vectors), test, none);
  tested->addIncoming(builder.getInt32(0), start);
  tested->addIncoming(count, blocked);

  builder.SetInsertPoint(none);
  builder.CreateCondBr(openBarrier(builder, arrays, waitingAt, vectors), start, &exit);
  builder.SetInsertPoint(chosen);
  return region;
}

} // namespace lanewise::cpu
