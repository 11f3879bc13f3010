// Arithmetic, comparisons and operations on bits.
#include "frontend/spirv/Translator.h"

#include "ir/OperandRules.h"

using namespace llvm;
using enum spv::Op;
using spv::Decoration;

namespace lanewise::spirv {
namespace {

struct BinaryRow {
  spv::Op op;
  Instruction::BinaryOps operation;
  Numbers numbers;
};

constexpr BinaryRow binaryRows[] = {{OpIAdd, Instruction::Add, Numbers::Integers},
                                    {OpISub, Instruction::Sub, Numbers::Integers},
                                    {OpIMul, Instruction::Mul, Numbers::Integers},
                                    {OpUDiv, Instruction::UDiv, Numbers::Integers},
                                    {OpSDiv, Instruction::SDiv, Numbers::Integers},
                                    {OpUMod, Instruction::URem, Numbers::Integers},
                                    {OpSRem, Instruction::SRem, Numbers::Integers},
                                    {OpBitwiseAnd, Instruction::And, Numbers::Integers},
                                    {OpBitwiseOr, Instruction::Or, Numbers::Integers},
                                    {OpBitwiseXor, Instruction::Xor, Numbers::Integers},
                                    {OpFAdd, Instruction::FAdd, Numbers::Floats},
                                    {OpFSub, Instruction::FSub, Numbers::Floats},
                                    {OpFMul, Instruction::FMul, Numbers::Floats},
                                    {OpFDiv, Instruction::FDiv, Numbers::Floats},
                                    {OpFRem, Instruction::FRem, Numbers::Floats},
                                    {OpLogicalAnd, Instruction::And, Numbers::Bools},
                                    {OpLogicalOr, Instruction::Or, Numbers::Bools},
                                    {OpLogicalNotEqual, Instruction::Xor, Numbers::Bools}};

constexpr std::pair<spv::Op, CmpInst::Predicate> comparisons[] = {
    {OpLogicalEqual, CmpInst::ICMP_EQ},
    {OpIEqual, CmpInst::ICMP_EQ},
    {OpINotEqual, CmpInst::ICMP_NE},
    {OpUGreaterThan, CmpInst::ICMP_UGT},
    {OpSGreaterThan, CmpInst::ICMP_SGT},
    {OpUGreaterThanEqual, CmpInst::ICMP_UGE},
    {OpSGreaterThanEqual, CmpInst::ICMP_SGE},
    {OpULessThan, CmpInst::ICMP_ULT},
    {OpSLessThan, CmpInst::ICMP_SLT},
    {OpULessThanEqual, CmpInst::ICMP_ULE},
    {OpSLessThanEqual, CmpInst::ICMP_SLE},
    {OpFOrdEqual, CmpInst::FCMP_OEQ},
    {OpFUnordEqual, CmpInst::FCMP_UEQ},
    {OpFOrdNotEqual, CmpInst::FCMP_ONE},
    {OpFUnordNotEqual, CmpInst::FCMP_UNE},
    {OpFOrdLessThan, CmpInst::FCMP_OLT},
    {OpFUnordLessThan, CmpInst::FCMP_ULT},
    {OpFOrdGreaterThan, CmpInst::FCMP_OGT},
    {OpFUnordGreaterThan, CmpInst::FCMP_UGT},
    {OpFOrdLessThanEqual, CmpInst::FCMP_OLE},
    {OpFUnordLessThanEqual, CmpInst::FCMP_ULE},
    {OpFOrdGreaterThanEqual, CmpInst::FCMP_OGE},
    {OpFUnordGreaterThanEqual, CmpInst::FCMP_UGE},
    {OpLessOrGreater, CmpInst::FCMP_ONE},
    {OpOrdered, CmpInst::FCMP_ORD},
    {OpUnordered, CmpInst::FCMP_UNO}};

Value *splat(IRBuilderBase &builder, Value *scalar, Type *shape) {
  return shape->isVectorTy() ? builder.CreateVectorSplat(componentCount(*shape), scalar) : scalar;
}

Value *foldComponents(IRBuilderBase &builder, Instruction::BinaryOps operation, Value *vector) {
  if (!vector->getType()->isVectorTy())
    return vector;
  Value *result = builder.CreateExtractElement(vector, uint64_t(0));
  for (const unsigned index : seq(1U, componentCount(*vector->getType())))
    result = builder.CreateBinOp(operation, result, builder.CreateExtractElement(vector, index));
  return result;
}

/// The remainder with the sign of the divisor, from that with the sign of the dividend.
Value *withSignOfDivisor(IRBuilderBase &builder, Value *remainder, Value *divisor) {
  Value *zero = Constant::getNullValue(divisor->getType());
  const bool isFloat = divisor->getType()->isFPOrFPVectorTy();
  const auto below = isFloat ? CmpInst::FCMP_OLT : CmpInst::ICMP_SLT;
  Value *isNegative = builder.CreateCmp(below, remainder, zero);
  Value *differs = builder.CreateXor(isNegative, builder.CreateCmp(below, divisor, zero));
  Value *isLeft =
      builder.CreateCmp(isFloat ? CmpInst::FCMP_ONE : CmpInst::ICMP_NE, remainder, zero);
  Value *wraps = builder.CreateAnd(differs, isLeft);
  return builder.CreateSelect(
      wraps,
      builder.CreateBinOp(isFloat ? Instruction::FAdd : Instruction::Add, remainder, divisor),
      remainder);
}

/// A count past the width gives an undefined value, not poison.
Value *shift(IRBuilderBase &builder, Instruction::BinaryOps operation, Value *value, Value *count) {
  Type *type = value->getType();
  count = builder.CreateZExtOrTrunc(count, type);
  return builder.CreateBinOp(operation, value,
                             builder.CreateAnd(count, type->getScalarSizeInBits() - 1));
}

/// The lowest `count` bits, for a count from 0 to the width.
Value *lowBits(IRBuilderBase &builder, Value *count) {
  Type *type = count->getType();
  Value *ones = Constant::getAllOnesValue(type);
  Value *isAll = builder.CreateICmpUGE(count, ConstantInt::get(type, type->getScalarSizeInBits()));
  return builder.CreateSelect(isAll, ones,
                              builder.CreateNot(shift(builder, Instruction::Shl, ones, count)));
}

} // namespace

Value *Translator::integerDot() {
  Type *type = resultType(Numbers::Integers)->getScalarType();
  const bool accumulates = at.op >= OpSDotAccSat;
  const bool firstSigned = at.op != OpUDot && at.op != OpUDotAccSat;
  const bool secondSigned = at.op == OpSDot || at.op == OpSDotAccSat;
  Type *packed = operand(0, Numbers::Integers)->getType();
  if (!require(packed->isVectorTy() || packed->isIntegerTy(32), "it takes vectors"))
    return nullptr;
  Type *vector = packed->isVectorTy() ? packed : FixedVectorType::get(builder.getInt8Ty(), 4);
  const auto widen = [&](size_t index, bool isSigned) {
    return builder.CreateIntCast(builder.CreateBitCast(operand(index, packed), vector),
                                 vector->getWithNewType(type), isSigned);
  };
  Value *first = widen(0, firstSigned);
  Value *sum =
      foldComponents(builder, Instruction::Add, builder.CreateMul(first, widen(1, secondSigned)));
  return accumulates
             ? call(firstSigned ? BuiltinId::SAddSat : BuiltinId::UAddSat, {sum, operand(2, type)})
             : sum;
}

Translator::Handled Translator::translateArithmetic() {
  const auto both = [&](Type *type) { return std::array{operand(0, type), operand(1, type)}; };
  for (const BinaryRow &row : binaryRows) {
    if (row.op != at.op)
      continue;
    const auto [a, b] = both(resultType(row.numbers));
    Value *result = builder.CreateBinOp(row.operation, a, b);
    if (auto *made = dyn_cast<Instruction>(result); made && isa<OverflowingBinaryOperator>(made)) {
      made->setHasNoSignedWrap(outline.decoration(at.result, Decoration::NoSignedWrap).has_value());
      made->setHasNoUnsignedWrap(
          outline.decoration(at.result, Decoration::NoUnsignedWrap).has_value());
    }
    return result;
  }
  switch (at.op) {
  case OpSNegate:
    return builder.CreateNeg(operand(0, resultType(Numbers::Integers)));
  case OpFNegate:
    return builder.CreateFNeg(operand(0, resultType(Numbers::Floats)));
  case OpSMod: {
    const auto [a, b] = both(resultType(Numbers::Integers));
    return withSignOfDivisor(builder, builder.CreateSRem(a, b), b);
  }
  case OpFMod: {
    const auto [a, b] = both(resultType(Numbers::Floats));
    if (outline.isKernel)
      return withSignOfDivisor(builder, builder.CreateFRem(a, b), b);
    // Vulkan defines it by this formula.
    Value *times = call(BuiltinId::Floor, {builder.CreateFDiv(a, b)});
    return builder.CreateFSub(a, builder.CreateFMul(b, times));
  }
  case OpFma: {
    const auto [a, b] = both(resultType(Numbers::Floats));
    return call(BuiltinId::Fma, {a, b, operand(2, a->getType())});
  }
  case OpVectorTimesScalar: {
    Type *type = resultType(Numbers::Floats);
    Value *vector = operand(0, type);
    return builder.CreateFMul(vector, splat(builder, operand(1, type->getScalarType()), type));
  }
  case OpDot: {
    const auto [a, b] = both(operand(0, Numbers::Floats)->getType());
    return foldComponents(builder, Instruction::FAdd, builder.CreateFMul(a, b));
  }
  case OpSDot:
  case OpUDot:
  case OpSUDot:
  case OpSDotAccSat:
  case OpUDotAccSat:
  case OpSUDotAccSat:
    return integerDot();
  case OpIAddCarry:
  case OpISubBorrow:
  case OpUMulExtended:
  case OpSMulExtended: {
    Type *type = operand(0, Numbers::Integers)->getType();
    const auto [a, b] = both(type);
    Value *low = at.op == OpIAddCarry    ? builder.CreateAdd(a, b)
                 : at.op == OpISubBorrow ? builder.CreateSub(a, b)
                                         : builder.CreateMul(a, b);
    Value *high = at.op == OpIAddCarry      ? builder.CreateICmpULT(low, a)
                  : at.op == OpISubBorrow   ? builder.CreateICmpULT(a, b)
                  : at.op == OpUMulExtended ? call(BuiltinId::UMulHi, {a, b})
                                            : call(BuiltinId::SMulHi, {a, b});
    Value *pair = builder.CreateInsertValue(PoisonValue::get(StructType::get(type, type)), low, 0);
    return builder.CreateInsertValue(pair, builder.CreateZExt(high, type), 1);
  }
  case OpDPdx:
  case OpDPdxFine:
  case OpDPdxCoarse:
    return call(BuiltinId::Dpdx, {operand(0, Numbers::Floats)});
  case OpDPdy:
  case OpDPdyFine:
  case OpDPdyCoarse:
    return call(BuiltinId::Dpdy, {operand(0, Numbers::Floats)});
  case OpFwidth:
  case OpFwidthFine:
  case OpFwidthCoarse:
    return call(BuiltinId::Fwidth, {operand(0, Numbers::Floats)});
  default:
    return std::nullopt;
  }
}

Translator::Handled Translator::translateComparison() {
  for (const auto &[op, predicate] : comparisons)
    if (op == at.op) {
      Value *first = operand(0, op == OpLogicalEqual                 ? Numbers::Bools
                                : CmpInst::isIntPredicate(predicate) ? Numbers::Integers
                                                                     : Numbers::Floats);
      return builder.CreateCmp(predicate, first, operand(1, first->getType()));
    }
  switch (at.op) {
  case OpLogicalNot:
    return builder.CreateNot(operand(0, Numbers::Bools));
  case OpAny:
  case OpAll:
    return foldComponents(builder, at.op == OpAny ? Instruction::Or : Instruction::And,
                          operand(0, Numbers::Bools));
  case OpIsNan:
  case OpIsInf:
  case OpIsFinite:
  case OpIsNormal:
  case OpSignBitSet: {
    constexpr StringLiteral names[] = {"isnan", "isinf", "isfinite", "isnormal", "signbit"};
    Value *number = operand(0, Numbers::Floats);
    return builder.CreateIsNotNull(
        callOpenCL(names[unsigned(at.op) - unsigned(OpIsNan)], {number},
                   number->getType()->getWithNewType(builder.getInt32Ty())));
  }
  case OpSelect: {
    Type *type = resultType();
    Value *condition = operand(0, Numbers::Bools);
    if (condition->getType()->isVectorTy())
      condition = operand(0, Numbers::Bools, type->isVoidTy() ? builder.getInt1Ty() : type);
    Value *chosen = operand(1, type), *other = operand(2, type);
    return fault ? nullptr : builder.CreateSelect(condition, chosen, other);
  }
  default:
    return std::nullopt;
  }
}

Translator::Handled Translator::translateBits() {
  if (at.op < OpShiftRightLogical || at.op > OpBitCount)
    return std::nullopt;
  Type *type = resultType(Numbers::Integers);
  if (at.op == OpBitCount)
    return builder.CreateZExtOrTrunc(
        call(BuiltinId::Popcount, {operand(0, Numbers::Integers, type)}), type);
  Value *base = operand(0, type);
  const auto count = [&](size_t index) {
    return splat(builder, integer(index, type->getScalarSizeInBits()), type);
  };
  switch (at.op) {
  case OpNot:
    return builder.CreateNot(base);
  case OpBitReverse:
    return builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, base);
  case OpBitFieldInsert: {
    Value *offset = count(2);
    Value *mask = shift(builder, Instruction::Shl, lowBits(builder, count(3)), offset);
    Value *change =
        builder.CreateXor(base, shift(builder, Instruction::Shl, operand(1, type), offset));
    return builder.CreateXor(base, builder.CreateAnd(change, mask));
  }
  case OpBitFieldUExtract:
  case OpBitFieldSExtract: {
    Value *mask = lowBits(builder, count(2));
    Value *field = builder.CreateAnd(shift(builder, Instruction::LShr, base, count(1)), mask);
    if (at.op == OpBitFieldUExtract)
      return field;
    Value *sign = builder.CreateXor(mask, builder.CreateLShr(mask, 1));
    return builder.CreateSub(builder.CreateXor(field, sign), sign);
  }
  default:
    return shift(builder,
                 at.op == OpShiftLeftLogical    ? Instruction::Shl
                 : at.op == OpShiftRightLogical ? Instruction::LShr
                                                : Instruction::AShr,
                 base, operand(1, Numbers::Integers, type));
  }
}

} // namespace lanewise::spirv
