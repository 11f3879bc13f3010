// Writes operators, comparisons, conversions, and insertions into and extractions from composites.
#include "target/spirv/FunctionWriter.h"

#include "ir/KernelIR.h"
#include "support/Assert.h"
#include "target/spirv/Bits.h"
#include "target/spirv/NativeTypes.h"

using namespace llvm;
using spv::Op;

namespace lanewise::spirv {
namespace {

template <size_t Count> Op lookUp(const std::pair<unsigned, Op> (&table)[Count], unsigned key) {
  const auto *entry = find_if(table, [&](const auto &other) { return other.first == key; });
  return entry == std::end(table) ? Op::OpNop : entry->second;
}

constexpr std::pair<unsigned, Op> operators[] = {
    {Instruction::Add, Op::OpIAdd},
    {Instruction::Sub, Op::OpISub},
    {Instruction::Mul, Op::OpIMul},
    {Instruction::UDiv, Op::OpUDiv},
    {Instruction::SDiv, Op::OpSDiv},
    {Instruction::URem, Op::OpUMod},
    {Instruction::SRem, Op::OpSRem},
    {Instruction::Shl, Op::OpShiftLeftLogical},
    {Instruction::LShr, Op::OpShiftRightLogical},
    {Instruction::AShr, Op::OpShiftRightArithmetic},
    {Instruction::And, Op::OpBitwiseAnd},
    {Instruction::Or, Op::OpBitwiseOr},
    {Instruction::Xor, Op::OpBitwiseXor},
    {Instruction::FAdd, Op::OpFAdd},
    {Instruction::FSub, Op::OpFSub},
    {Instruction::FMul, Op::OpFMul},
    {Instruction::FDiv, Op::OpFDiv},
    {Instruction::FPTrunc, Op::OpFConvert},
    {Instruction::FPExt, Op::OpFConvert},
    {Instruction::FPToUI, Op::OpConvertFToU},
    {Instruction::FPToSI, Op::OpConvertFToS},
    {Instruction::UIToFP, Op::OpConvertUToF},
    {Instruction::SIToFP, Op::OpConvertSToF},
    {Instruction::BitCast, Op::OpBitcast},
};

constexpr std::pair<unsigned, Op> logicalOperators[] = {{Instruction::And, Op::OpLogicalAnd},
                                                        {Instruction::Or, Op::OpLogicalOr},
                                                        {Instruction::Xor, Op::OpLogicalNotEqual}};

constexpr std::pair<unsigned, Op> comparisons[] = {
    {CmpInst::ICMP_EQ, Op::OpIEqual},
    {CmpInst::ICMP_NE, Op::OpINotEqual},
    {CmpInst::ICMP_UGT, Op::OpUGreaterThan},
    {CmpInst::ICMP_UGE, Op::OpUGreaterThanEqual},
    {CmpInst::ICMP_ULT, Op::OpULessThan},
    {CmpInst::ICMP_ULE, Op::OpULessThanEqual},
    {CmpInst::ICMP_SGT, Op::OpSGreaterThan},
    {CmpInst::ICMP_SGE, Op::OpSGreaterThanEqual},
    {CmpInst::ICMP_SLT, Op::OpSLessThan},
    {CmpInst::ICMP_SLE, Op::OpSLessThanEqual},
    {CmpInst::FCMP_OEQ, Op::OpFOrdEqual},
    {CmpInst::FCMP_OGT, Op::OpFOrdGreaterThan},
    {CmpInst::FCMP_OGE, Op::OpFOrdGreaterThanEqual},
    {CmpInst::FCMP_OLT, Op::OpFOrdLessThan},
    {CmpInst::FCMP_OLE, Op::OpFOrdLessThanEqual},
    {CmpInst::FCMP_ONE, Op::OpFOrdNotEqual},
    {CmpInst::FCMP_UEQ, Op::OpFUnordEqual},
    {CmpInst::FCMP_UGT, Op::OpFUnordGreaterThan},
    {CmpInst::FCMP_UGE, Op::OpFUnordGreaterThanEqual},
    {CmpInst::FCMP_ULT, Op::OpFUnordLessThan},
    {CmpInst::FCMP_ULE, Op::OpFUnordLessThanEqual},
    {CmpInst::FCMP_UNE, Op::OpFUnordNotEqual},
};

} // namespace

Id FunctionWriter::writeOperator(BinaryOperator &instruction) {
  Type *type = instruction.getType();
  const Op op = type->isIntOrIntVectorTy(1) ? lookUp(logicalOperators, instruction.getOpcode())
                                            : lookUp(operators, instruction.getOpcode());
  LANEWISE_ASSERT(op != Op::OpNop, "legalization leaves only operators that SPIR-V has");
  const Id result = emit(op, type, idsOf(instruction.operands()));
  if (profile.isVulkan() && type->isFPOrFPVectorTy() && !instruction.hasAllowContract())
    builder.decorate(result, spv::Decoration::NoContraction);
  return result;
}

Id FunctionWriter::writeComparison(CmpInst &comparison) {
  const Op op = lookUp(comparisons, comparison.getPredicate());
  return op == Op::OpNop ? writeFloatComparison(comparison)
                         : emit(op, comparison.getType(), idsOf(comparison.operands()));
}

/// Writes the predicates without a SPIR-V comparison: `ord`, `uno`, `true` and `false`.
Id FunctionWriter::writeFloatComparison(CmpInst &comparison) {
  Type *type = comparison.getType();
  const CmpInst::Predicate predicate = comparison.getPredicate();
  if (predicate == CmpInst::FCMP_TRUE || predicate == CmpInst::FCMP_FALSE)
    return idOf(ConstantInt::getBool(type, predicate == CmpInst::FCMP_TRUE));
  const Id left = emit(Op::OpIsNan, type, {idOf(comparison.getOperand(0))});
  const Id right = emit(Op::OpIsNan, type, {idOf(comparison.getOperand(1))});
  const Id unordered = emit(Op::OpLogicalOr, type, {left, right});
  return predicate == CmpInst::FCMP_UNO ? unordered : emit(Op::OpLogicalNot, type, {unordered});
}

Id FunctionWriter::writeCast(CastInst &cast) {
  const Id operand = idOf(cast.getOperand(0));
  if (isPairCast(cast) && !isa<TruncInst>(cast))
    return operand;
  if (isa<TruncInst, ZExtInst, SExtInst>(cast))
    return writeIntegerCast(cast);
  if (isa<PtrToIntInst, IntToPtrInst, AddrSpaceCastInst>(cast))
    return profile.isVulkan() ? operand : writePointerCast(cast);
  if (declarations.type(cast.getSrcTy()) == declarations.type(cast.getDestTy()))
    return operand;
  if (isa<BitCastInst>(cast) &&
      (cast.getSrcTy()->isIntegerTy(16) || cast.getType()->isIntegerTy(16)))
    builder.require(spv::Capability::Int16);
  return emit(lookUp(operators, cast.getOpcode()), cast.getType(), {operand});
}

Id FunctionWriter::writeIntegerCast(CastInst &cast) {
  Type *from = cast.getSrcTy();
  Type *to = cast.getDestTy();
  Id value = idOf(cast.getOperand(0));
  const auto number = [&](Type *type, uint64_t bits) { return idOf(ConstantInt::get(type, bits)); };
  if (from->isIntOrIntVectorTy(1))
    return emit(Op::OpSelect, to,
                {value, isa<SExtInst>(cast) ? idOf(Constant::getAllOnesValue(to)) : number(to, 1),
                 number(to, 0)});
  if (to->isIntOrIntVectorTy(1))
    return emit(Op::OpINotEqual, to,
                {emit(Op::OpBitwiseAnd, from, {value, number(from, 1)}), number(from, 0)});
  if (declarations.type(from) != declarations.type(to))
    value = emit(isa<SExtInst>(cast) ? Op::OpSConvert : Op::OpUConvert, to, {value});
  if (isa<TruncInst>(cast) && !isNative(to, profile))
    value = emit(Op::OpBitwiseAnd, to, {value, idOf(Constant::getAllOnesValue(to))});
  return value;
}

Id FunctionWriter::writePointerCast(CastInst &cast) {
  const Id operand = idOf(cast.getOperand(0));
  const auto *change = dyn_cast<AddrSpaceCastInst>(&cast);
  if (!change)
    return emit(isa<PtrToIntInst>(cast) ? Op::OpConvertPtrToU : Op::OpConvertUToPtr, cast.getType(),
                {operand});
  const auto [low, high] =
      std::minmax({change->getSrcAddressSpace(), change->getDestAddressSpace()});
  if (high != GenericSpace || low == ConstantSpace)
    builder.addUnmetNeed("a conversion of pointers that OpenCL lacks: it has only those between "
                         "generic and private, global or local memory");
  return emit(change->getDestAddressSpace() == GenericSpace ? Op::OpPtrCastToGeneric
                                                            : Op::OpGenericCastToPtr,
              cast.getType(), {operand});
}

Id FunctionWriter::writeSelect(SelectInst &select) {
  Operands operands = idsOf(select.operands());
  // Before version 1.4, a vector needs a condition for each component.
  Type *type = select.getType();
  const auto *vector = dyn_cast<FixedVectorType>(type);
  const unsigned count = vector ? vector->getNumElements()
                                : std::max(declarations.splitWordsOf(*type), isWide(type) ? 2U : 0);
  if (Type *condition = select.getCondition()->getType(); count && !condition->isVectorTy())
    operands[0] = emit(Op::OpCompositeConstruct, FixedVectorType::get(condition, count),
                       Operands(count, operands[0]));
  return emit(Op::OpSelect, type, operands);
}

Id FunctionWriter::writeComposite(Instruction &instruction) {
  Type *type = instruction.getType();
  const Id whole = idOf(instruction.getOperand(0));
  const auto with = [](Operands operands, auto literals) {
    append_range(operands, literals);
    return operands;
  };
  if (const auto *extract = dyn_cast<ExtractValueInst>(&instruction))
    return emit(Op::OpCompositeExtract, type, with({whole}, extract->indices()));
  const Value *second = instruction.getOperand(1);
  if (const auto *insert = dyn_cast<InsertValueInst>(&instruction))
    return emit(Op::OpCompositeInsert, type, with({idOf(second), whole}, insert->indices()));
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return emit(Op::OpVectorShuffle, type,
                with({whole, idOf(second)}, map_range(shuffle->getShuffleMask(), [](int source) {
                       return std::max(source, 0);
                     })));
  const Value *index = instruction.getOperand(instruction.getNumOperands() - 1);
  const auto *position = dyn_cast<ConstantInt>(index);
  if (!position)
    return emit(isa<ExtractElementInst>(instruction) ? Op::OpVectorExtractDynamic
                                                     : Op::OpVectorInsertDynamic,
                type, idsOf(instruction.operands()));
  return isa<ExtractElementInst>(instruction)
             ? emit(Op::OpCompositeExtract, type, {whole, position->getZExtValue()})
             : emit(Op::OpCompositeInsert, type, {idOf(second), whole, position->getZExtValue()});
}

} // namespace lanewise::spirv
