#include "transform/MemoryIntrinsics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr uint64_t mostUnrolledUnits = 32;

/// The size of one access, as the length and the alignments allow.
Align unitOf(const MemIntrinsic &call, Align largest) {
  const auto *length = dyn_cast<ConstantInt>(call.getLength());
  Align unit = commonAlignment(largest, length ? length->getZExtValue() : 1);
  unit = std::min(unit, call.getDestAlign().valueOrOne());
  if (const auto *transfer = dyn_cast<MemTransferInst>(&call))
    unit = std::min(unit, transfer->getSourceAlign().valueOrOne());
  return unit;
}

void expand(MemIntrinsic &call, Align largest) {
  IRBuilder<> builder(&call);
  const Align unit = unitOf(call, largest);
  IntegerType *word = builder.getIntNTy(8 * std::min<uint64_t>(unit.value(), 4));
  Type *type = unit > 4 ? static_cast<Type *>(FixedVectorType::get(word, unit.value() / 4)) : word;
  Value *count =
      builder.CreateLShr(builder.CreateZExt(call.getLength(), builder.getInt64Ty()), Log2(unit));
  Value *target = call.getRawDest();
  Value *source = isa<MemTransferInst>(call) ? cast<MemTransferInst>(call).getRawSource() : nullptr;
  // An overlapping move to higher addresses must start at the end.
  Value *backwards = nullptr;
  if (isa<MemMoveInst>(call))
    backwards = builder.CreateICmpUGT(builder.CreatePtrToInt(target, count->getType()),
                                      builder.CreatePtrToInt(source, count->getType()));

  const auto moveUnit = [&](Value *index) {
    if (backwards)
      index = builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(index)),
                                   index);
    Value *value = nullptr;
    if (source)
      value = builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, source, index), unit,
                                        call.isVolatile());
    else
      value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), word),
                                builder.getInt(APInt::getSplat(word->getBitWidth(), APInt(8, 1))));
    if (value->getType() != type)
      value = builder.CreateVectorSplat(unit.value() / 4, value);
    builder
        .CreateAlignedStore(value, builder.CreateInBoundsGEP(type, target, index), unit,
                            call.isVolatile())
        ->copyMetadata(call, LLVMContext::MD_access_group);
  };

  const auto *known = dyn_cast<ConstantInt>(count);
  if (known && known->getZExtValue() <= mostUnrolledUnits) {
    for (uint64_t index = 0; index < known->getZExtValue(); ++index)
      moveUnit(builder.getInt64(index));
    return;
  }
  Instruction *start = &call;
  if (!known)
    start = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), call.getIterator(), false);
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, start->getIterator());
  builder.SetInsertPoint(body);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  moveUnit(index);
}

} // namespace

void expandMemoryIntrinsic(MemIntrinsic &call, Align largest) {
  expand(call, largest);
  call.eraseFromParent();
}

void expandMemoryIntrinsics(Function &function) {
  SmallVector<Instruction *> calls;
  for (Instruction &instruction : instructions(function))
    if (isa<MemIntrinsic, LifetimeIntrinsic>(instruction))
      calls.push_back(&instruction);
  for (Instruction *call : reverse(calls)) {
    if (auto *intrinsic = dyn_cast<MemIntrinsic>(call))
      expand(*intrinsic, Align(4));
    call->eraseFromParent();
  }
}

} // namespace lanewise
