#include "target/spirv/WideIntegers.h"

#include "target/spirv/NativeTypes.h"
#include "target/spirv/Primitives.h"

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// The upper half of a product. For 64 bits it comes from 32-bit digits, whose sums cannot
/// overflow.
Value *multiplyHigh(IRBuilderBase &builder, Value *left, Value *right) {
  if (left->getType()->isIntegerTy(32))
    return createPure(builder, Primitive::MultiplyHigh, left->getType(), {left, right});
  const auto low = [&](Value *value) { return builder.CreateAnd(value, UINT32_MAX); };
  const auto high = [&](Value *value) { return builder.CreateLShr(value, 32); };
  const auto multiplyAdd = [&](Value *a, Value *b, Value *c) {
    return builder.CreateAdd(builder.CreateMul(a, b), c);
  };
  Value *first =
      multiplyAdd(high(left), low(right), high(builder.CreateMul(low(left), low(right))));
  Value *second = multiplyAdd(low(left), high(right), low(first));
  return multiplyAdd(high(left), high(right), builder.CreateAdd(high(first), high(second)));
}

Pair shift(IRBuilderBase &builder, Instruction::BinaryOps opcode, Pair value, Value *amount) {
  // `source` is the half that bits are shifted out of, and `target` the half that receives them.
  const bool left = opcode == Instruction::Shl;
  Value *source = left ? value.low : value.high;
  Value *target = left ? value.high : value.low;
  const Instruction::BinaryOps forth = left ? Instruction::Shl : Instruction::LShr;
  const Instruction::BinaryOps back = left ? Instruction::LShr : Instruction::Shl;

  const unsigned bits = amount->getType()->getIntegerBitWidth();
  Value *within = builder.CreateAnd(amount, bits - 1);
  // Shifts by `bits - within` in two steps, because a single shift by `bits` would be poison.
  Value *carried =
      builder.CreateBinOp(back, builder.CreateBinOp(back, source, builder.getIntN(bits, 1)),
                          builder.CreateXor(within, bits - 1));
  Value *shifted = builder.CreateBinOp(opcode, source, within);
  Value *fill =
      opcode == Instruction::AShr ? builder.CreateAShr(source, bits - 1) : builder.getIntN(bits, 0);
  Value *isShort = builder.CreateICmpULT(amount, builder.getIntN(bits, bits));
  target = builder.CreateSelect(
      isShort, builder.CreateOr(builder.CreateBinOp(forth, target, within), carried), shifted);
  source = builder.CreateSelect(isShort, shifted, fill);
  return left ? Pair{source, target} : Pair{target, source};
}

} // namespace

Pair operateOnPairs(IRBuilderBase &builder, Instruction::BinaryOps opcode, Pair left, Pair right) {
  if (Instruction::isShift(opcode))
    return shift(builder, opcode, left, right.low);
  Value *low = builder.CreateBinOp(opcode, left.low, right.low);
  if (opcode == Instruction::Mul)
    return {low, builder.CreateAdd(multiplyHigh(builder, left.low, right.low),
                                   builder.CreateAdd(builder.CreateMul(left.low, right.high),
                                                     builder.CreateMul(left.high, right.low)))};
  Value *high = builder.CreateBinOp(opcode, left.high, right.high);
  if (Instruction::isBitwiseLogicOp(opcode))
    return {low, high};
  Value *carry = opcode == Instruction::Add ? builder.CreateICmpULT(low, left.low)
                                            : builder.CreateICmpULT(left.low, right.low);
  return {low, builder.CreateBinOp(opcode, high, builder.CreateZExt(carry, high->getType()))};
}

Value *comparePairs(IRBuilderBase &builder, CmpInst::Predicate predicate, Pair left, Pair right) {
  Value *byLow = builder.CreateICmp(ICmpInst::getUnsignedPredicate(predicate), left.low, right.low);
  Value *byHigh = builder.CreateICmp(predicate, left.high, right.high);
  return builder.CreateSelect(builder.CreateICmpEQ(left.high, right.high), byLow, byHigh);
}

Value *expandWideInteger(IRBuilderBase &builder, Instruction &instruction) {
  if (instruction.isIntDivRem() ||
      !isa<BinaryOperator, ICmpInst, TruncInst, ZExtInst, SExtInst>(instruction))
    return nullptr;
  Type *type = instruction.getType();
  const auto *comparison = dyn_cast<ICmpInst>(&instruction);
  const bool isSigned = isa<SExtInst>(instruction) || instruction.isArithmeticShift() ||
                        (comparison && comparison->isSigned());
  const Pair left = splitPair(builder, instruction.getOperand(0), isSigned);
  if (instruction.isCast())
    return isWide(type) ? joinPair(builder, left, type) : builder.CreateTrunc(left.low, type);
  const Pair right = splitPair(builder, instruction.getOperand(1), isSigned);
  if (!comparison)
    return joinPair(
        builder,
        operateOnPairs(builder, cast<BinaryOperator>(instruction).getOpcode(), left, right), type);
  return comparePairs(builder, comparison->getPredicate(), left, right);
}

} // namespace lanewise::spirv
