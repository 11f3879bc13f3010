// Widens arithmetic, casts, element and field accesses, and calls.
#include "vectorize/Widen.h"

#include "ir/Builtins.h"
#include "vectorize/Vectorize.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isScalarType(const Value *value) {
  return !value->getType()->isVectorTy() && !value->getType()->isAggregateType();
}

/// Clones the instruction with vector operands and a vector result.
Value *widenElementwise(WideningState &lanes, const Instruction &instruction) {
  Instruction *wide =
      copyWith(lanes, instruction, [&](const Value &operand) { return lanes.wideOf(operand); });
  wide->mutateType(lanes.wideType(instruction.getType()));
  return wide;
}

/// Uniform operands stay scalar, because a gather instruction takes a scalar base and wide indices.
Value *widenAddress(WideningState &lanes, const GetElementPtrInst &address) {
  SmallVector<Value *> indices;
  for (const Value *index : address.indices())
    indices.push_back(lanes.formOf(*index));
  Value *result = lanes.builder.CreateGEP(address.getSourceElementType(),
                                          lanes.formOf(*address.getPointerOperand()), indices, "",
                                          address.getNoWrapFlags());
  return result->getType()->isVectorTy() ? result : lanes.splat(result);
}

Value *freezeParts(WideningState &lanes, Value *wide, Type *type) {
  if (wide->getType()->isVectorTy())
    return lanes.builder.CreateFreeze(wide);
  return lanes.assemble(type, [&](unsigned index) {
    return freezeParts(lanes, lanes.part(wide, index), partType(*type, index));
  });
}

/// Widens a bitcast such as `uchar4` to `uint`. Null unless one component size divides the other.
Value *widenRegrouping(WideningState &lanes, const BitCastInst &cast) {
  IRBuilder<> &builder = lanes.builder;
  Type *from = cast.getSrcTy();
  Type *to = cast.getDestTy();
  const unsigned fromBits = from->getScalarSizeInBits();
  const unsigned toBits = to->getScalarSizeInBits();
  if (fromBits == 0 || std::max(fromBits, toBits) % std::min(fromBits, toBits) != 0)
    return nullptr;
  Value *source = lanes.wideOf(*cast.getOperand(0));
  const auto input = [&](unsigned index) {
    return builder.CreateBitCast(from->isVectorTy() ? lanes.part(source, index) : source,
                                 lanes.wideType(builder.getIntNTy(fromBits)));
  };
  Type *integer = lanes.wideType(builder.getIntNTy(toBits));
  const auto output = [&](unsigned index) {
    const unsigned start = index * toBits;
    Value *bits = builder.CreateZExtOrTrunc(
        builder.CreateLShr(input(start / fromBits), start % fromBits), integer);
    for (unsigned filled = fromBits; filled < toBits; filled += fromBits) {
      Value *piece = builder.CreateZExt(input((start + filled) / fromBits), integer);
      bits = builder.CreateOr(bits, builder.CreateShl(piece, filled));
    }
    return builder.CreateBitCast(bits, lanes.wideType(to->getScalarType()));
  };
  return to->isVectorTy() ? lanes.assemble(to, output) : output(0);
}

/// Widens an extract or insert at a constant position. Returns null for any other instruction.
Value *widenPartAccess(WideningState &lanes, const Instruction &instruction) {
  IRBuilder<> &builder = lanes.builder;
  const auto operand = [&](unsigned index) { return lanes.wideOf(*instruction.getOperand(index)); };
  if (const auto *extract = dyn_cast<ExtractValueInst>(&instruction))
    return builder.CreateExtractValue(operand(0), extract->getIndices());
  if (const auto *insert = dyn_cast<InsertValueInst>(&instruction))
    return builder.CreateInsertValue(operand(0), operand(1), insert->getIndices());
  if (!isa<ExtractElementInst, InsertElementInst>(instruction))
    return nullptr;
  const auto *index = dyn_cast<ConstantInt>(std::prev(instruction.op_end())->get());
  if (!index || index->uge(partCount(*instruction.getOperand(0)->getType())))
    return nullptr;
  const auto position = static_cast<unsigned>(index->getZExtValue());
  return isa<ExtractElementInst>(instruction)
             ? lanes.part(operand(0), position)
             : builder.CreateInsertValue(operand(0), operand(1), position);
}

/// Null if LLVM has no vector form of the intrinsic for these operands.
Value *widenIntrinsic(WideningState &lanes, const IntrinsicInst &call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (!isTriviallyScalarizable(id, nullptr) || !all_of(call.args(), isScalarType))
    return nullptr;
  SmallVector<Value *> operands;
  for (const Use &operand : call.args()) {
    const bool staysScalar =
        isVectorIntrinsicWithScalarOpAtArg(id, operand.getOperandNo(), nullptr);
    if (staysScalar && lanes.isWide(*operand))
      return nullptr;
    operands.push_back(staysScalar ? lanes.formOf(*operand) : lanes.wideOf(*operand));
  }
  CallInst *wide = lanes.builder.CreateIntrinsic(lanes.wideType(call.getType()), id, operands);
  wide->copyIRFlags(&call);
  return wide;
}

/// Inactive lanes get an ordinary number, which keeps them off the function's slow paths.
Value *widenLibraryCall(WideningState &lanes, const CallInst &call, Function &wideCallee) {
  SmallVector<Value *> operands;
  for (const Value *operand : call.args()) {
    Value *wide = lanes.wideOf(*operand);
    Type *type = wide->getType();
    if (lanes.isWide(*operand))
      wide = lanes.blend(lanes.mask, wide,
                         type->isFPOrFPVectorTy() ? ConstantFP::get(type, 1.0)
                                                  : Constant::getNullValue(type));
    operands.push_back(lanes.builder.CreateFreeze(wide));
  }
  return lanes.builder.CreateCall(&wideCallee, operands);
}

/// Null if the instruction has no better wide form than a copy for each lane.
Value *widenInVectors(WideningState &lanes, const Instruction &instruction,
                      WideFunctions wideFunctions) {
  if (Value *result = widenPartAccess(lanes, instruction))
    return result;
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return widenIntrinsic(lanes, *intrinsic);
  if (const auto *call = dyn_cast<CallInst>(&instruction)) {
    Function &callee = *call->getCalledFunction();
    return callee.isDeclaration() || callee.hasFnAttribute(eachLaneAttribute)
               ? nullptr
               : widenLibraryCall(lanes, *call, *wideFunctions(callee));
  }
  if (isa<FreezeInst>(instruction))
    return freezeParts(lanes, lanes.wideOf(*instruction.getOperand(0)), instruction.getType());

  const bool onScalars =
      isScalarType(&instruction) && all_of(instruction.operand_values(), isScalarType);
  if (const auto *select = dyn_cast<SelectInst>(&instruction);
      select && isScalarType(select->getCondition()))
    return lanes.blend(lanes.formOf(*select->getCondition()), lanes.wideOf(*select->getTrueValue()),
                       lanes.wideOf(*select->getFalseValue()));
  if (!onScalars)
    return isa<BitCastInst>(instruction) ? widenRegrouping(lanes, cast<BitCastInst>(instruction))
                                         : nullptr;
  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
    return widenAddress(lanes, *address);
  if (isa<BinaryOperator, UnaryOperator, CmpInst, CastInst>(instruction))
    return widenElementwise(lanes, instruction);
  return nullptr;
}

} // namespace

Instruction *copyWith(WideningState &lanes, const Instruction &instruction,
                      function_ref<Value *(const Value &)> operand) {
  Instruction *copy = instruction.clone();
  for (Use &use : copy->operands())
    use.set(operand(*use));
  // The copy may run with no active lane, when attributes such as `noundef` need not hold.
  copy->dropUBImplyingAttrsAndMetadata();
  return lanes.builder.Insert(copy, instruction.getName());
}

Value *widenInstruction(WideningState &lanes, const Instruction &instruction,
                        WideFunctions wideFunctions) {
  const auto isWide = [&](const Value *value) { return lanes.isWide(*value); };
  const bool isScalar = !isWide(&instruction) && none_of(instruction.operand_values(), isWide);
  const auto copy = [&] {
    return copyWith(lanes, instruction,
                    [&](const Value &operand) { return lanes.formOf(operand); });
  };
  if (isScalar && isa<LoadInst, StoreInst, AtomicRMWInst>(instruction))
    return copy();
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return widenLoad(lanes, *load);
  if (const auto *store = dyn_cast<StoreInst>(&instruction)) {
    widenStore(lanes, *store);
    return nullptr;
  }
  if (const auto *atomic = dyn_cast<AtomicRMWInst>(&instruction))
    return widenAtomic(lanes, *atomic);
  if (instruction.isIntDivRem() && (isScalar || isScalarType(&instruction)))
    return widenDivision(lanes, cast<BinaryOperator>(instruction));
  // Drop hints such as `llvm.assume`: they hold for one work-item, not for the whole vector.
  if (const auto *hint = dyn_cast<IntrinsicInst>(&instruction);
      hint && hint->isAssumeLikeIntrinsic() && hint->getType()->isVoidTy())
    return nullptr;

  if (const Builtin *entry = builtinOf(instruction)) {
    if (entry->id == BuiltinId::SubGroupLocalId) {
      Constant *numbers = lanes.laneNumbers(instruction.getType());
      return lanes.isWide(instruction) ? numbers : numbers->getAggregateElement(0U);
    }
    if (entry->kind == BuiltinKind::Subgroup)
      return widenSubgroupOperation(lanes, cast<CallInst>(instruction));
    if (entry->kind == BuiltinKind::Probe)
      return widenProbe(lanes, cast<CallInst>(instruction));
    if (entry->kind == BuiltinKind::Synchronization)
      return copyWith(lanes, instruction,
                      [&](const Value &flags) { return lanes.scalarOf(flags); });
  }

  if (isScalar)
    return copy();
  if (Value *result = widenInVectors(lanes, instruction, wideFunctions))
    return result;
  return repeatForEachLane(lanes, instruction);
}

} // namespace lanewise
