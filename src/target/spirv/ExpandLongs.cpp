#include "target/spirv/Longs.h"

#include "ir/GroupOperations.h"
#include "target/spirv/Accesses.h"
#include "target/spirv/Primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <spirv/unified1/spirv.hpp11>

using namespace llvm;

namespace lanewise::spirv {
namespace {

bool isLong(const Value *value) { return value->getType()->isIntegerTy(64); }

Value *lowWord(IRBuilderBase &builder, Value *value) {
  return builder.CreateTrunc(value, builder.getInt32Ty());
}

Value *negateIf(IRBuilderBase &builder, Value *condition, Value *value) {
  Value *negated = isLong(value) ? builder.CreateNeg(value) : builder.CreateFNeg(value);
  return builder.CreateSelect(condition, negated, value);
}

/// Emits a loop of `count` rounds, at least one, before the insertion point. `step` gets the round
/// and the values that it carries, and updates those. The result is their last state.
SmallVector<Value *> repeat(IRBuilderBase &builder, Value *count, ArrayRef<Value *> first,
                            function_ref<void(Value *, MutableArrayRef<Value *>)> step) {
  Instruction &next = *builder.GetInsertPoint();
  BasicBlock *before = next.getParent();
  const auto [body, round] = SplitBlockAndInsertSimpleForLoop(count, next.getIterator());
  SmallVector<PHINode *> phis;
  builder.SetInsertPoint(body->getParent()->begin());
  for (Value *value : first) {
    phis.push_back(builder.CreatePHI(value->getType(), 2));
    phis.back()->addIncoming(value, before);
  }
  SmallVector<Value *> state(phis.begin(), phis.end());
  builder.SetInsertPoint(body);
  step(round, state);
  for (const auto [phi, value] : zip(phis, state))
    phi->addIncoming(value, body->getParent());
  builder.SetInsertPoint(&next);
  return state;
}

/// Restoring division, one bit in each round. The quotient's bits enter the dividend from below.
Value *divideByBits(IRBuilderBase &builder, Value *dividend, Value *divisor) {
  const auto step = [&](Value *, MutableArrayRef<Value *> state) {
    Value *&bits = state[0], *&rest = state[1];
    // The rest has no more bits than have been taken from the dividend, so this cannot overflow.
    rest = builder.CreateShl(rest, 1);
    rest = builder.CreateOr(rest, builder.CreateLShr(bits, 63));
    Value *fits = builder.CreateICmpUGE(rest, divisor);
    rest = builder.CreateSelect(fits, builder.CreateSub(rest, divisor), rest);
    bits = builder.CreateShl(bits, 1);
    bits = builder.CreateOr(bits, builder.CreateZExt(fits, bits->getType()));
  };
  return repeat(builder, builder.getInt32(64), {dividend, builder.getInt64(0)}, step).front();
}

/// The function for unsigned division. Ids and sizes usually fit a word, and take the short way.
Function &divisionOf(Module &module) {
  constexpr StringLiteral name = "lanewise.divide_longs";
  if (Function *known = module.getFunction(name))
    return *known;
  IRBuilder<> builder(module.getContext());
  Type *type = builder.getInt64Ty();
  Function &function = *Function::Create(FunctionType::get(type, {type, type}, false),
                                         GlobalValue::InternalLinkage, name, module);
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  Value *dividend = function.getArg(0), *divisor = function.getArg(1);
  const auto newBlock = [&] { return BasicBlock::Create(module.getContext(), "", &function); };
  BasicBlock *entry = newBlock(), *small = newBlock(), *large = newBlock();
  builder.SetInsertPoint(entry);
  builder.CreateCondBr(
      builder.CreateIsNull(builder.CreateLShr(builder.CreateOr(dividend, divisor), 32)), small,
      large);
  builder.SetInsertPoint(small);
  Value *low = lowWord(builder, dividend);
  builder.CreateRet(builder.CreateZExt(builder.CreateUDiv(low, lowWord(builder, divisor)), type));
  builder.SetInsertPoint(large);
  ReturnInst *exit = builder.CreateRet(dividend);
  builder.SetInsertPoint(exit);
  exit->setOperand(0, divideByBits(builder, dividend, divisor));
  return function;
}

/// The legalizer has left no signed remainder.
Value *divide(IRBuilderBase &builder, Instruction &division) {
  Value *left = division.getOperand(0), *right = division.getOperand(1);
  Function &callee = divisionOf(*division.getModule());
  if (division.getOpcode() == Instruction::SDiv) {
    const auto size = [&](Value *x) { return negateIf(builder, builder.CreateIsNeg(x), x); };
    Value *quotient = builder.CreateCall(&callee, {size(left), size(right)});
    return negateIf(builder, builder.CreateIsNeg(builder.CreateXor(left, right)), quotient);
  }
  Value *quotient = builder.CreateCall(&callee, {left, right});
  return division.getOpcode() == Instruction::UDiv
             ? quotient
             : builder.CreateSub(left, builder.CreateMul(quotient, right));
}

/// Rounds once. A double takes each word exactly. For a float, the number is shortened to 31 bits,
/// of which the last is set if any that were cut off is. A half overflows before a float rounds.
Value *unsignedToFloat(IRBuilderBase &builder, Value *value, Type *type) {
  if (type->isDoubleTy()) {
    Value *high = builder.CreateUIToFP(lowWord(builder, builder.CreateLShr(value, 32)), type);
    high = builder.CreateFMul(high, ConstantFP::get(type, 0x1p32));
    return builder.CreateFAdd(high, builder.CreateUIToFP(lowWord(builder, value), type));
  }
  Value *isFull = builder.CreateIsNeg(value);
  Value *highestBit = createBuiltinCall(builder, BuiltinId::FindUMsb,
                                        lowWord(builder, builder.CreateLShr(value, 31)));
  Value *excess = builder.CreateSelect(isFull, builder.getInt32(33),
                                       builder.CreateAdd(highestBit, builder.getInt32(1)));
  Value *shift = builder.CreateZExt(excess, value->getType());
  Value *kept = builder.CreateLShr(value, shift);
  Value *sticky = builder.CreateZExt(builder.CreateICmpNE(builder.CreateShl(kept, shift), value),
                                     builder.getInt32Ty());
  Value *digits =
      builder.CreateSIToFP(builder.CreateOr(lowWord(builder, kept), sticky), builder.getFloatTy());
  Value *scale = builder.CreateBitCast(
      builder.CreateShl(builder.CreateAdd(excess, builder.getInt32(127)), 23), digits->getType());
  return builder.CreateFPTrunc(builder.CreateFMul(digits, scale), type);
}

/// Each step is exact: the upper word has no more digits than the float, and nor has the rest.
Value *floatToUnsigned(IRBuilderBase &builder, Value *value) {
  Type *type = value->getType(), *word = builder.getInt32Ty(), *result = builder.getInt64Ty();
  Value *high =
      builder.CreateFPToUI(builder.CreateFMul(value, ConstantFP::get(type, 0x1p-32)), word);
  Value *taken =
      builder.CreateFMul(builder.CreateUIToFP(high, type), ConstantFP::get(type, 0x1p32));
  Value *low =
      builder.CreateZExt(builder.CreateFPToUI(builder.CreateFSub(value, taken), word), result);
  return builder.CreateOr(builder.CreateShl(builder.CreateZExt(high, result), 32), low);
}

Value *convert(IRBuilderBase &builder, CastInst &conversion) {
  Value *value = conversion.getOperand(0);
  if (value->getType()->isHalfTy())
    value = builder.CreateFPExt(value, builder.getFloatTy());
  const auto convertSize = [&](Value *size) {
    return isLong(size) ? unsignedToFloat(builder, size, conversion.getType())
                        : floatToUnsigned(builder, size);
  };
  if (isa<UIToFPInst, FPToUIInst>(conversion))
    return convertSize(value);
  Value *isNegative = isLong(value)
                          ? builder.CreateIsNeg(value)
                          : builder.CreateFCmpOLT(value, ConstantFP::getZero(value->getType()));
  return negateIf(builder, isNegative, convertSize(negateIf(builder, isNegative, value)));
}

/// Every lane visits all the lanes of its subgroup, and combines the active ones that count for it.
Value *scan(IRBuilderBase &builder, CallInst &call, BuiltinId id) {
  const auto operation = GroupOperation(cast<ConstantInt>(call.getArgOperand(0))->getZExtValue());
  const auto input = [&](spv::BuiltIn variable) {
    return createRead(builder, Primitive::Input, {uint32_t(variable), 0});
  };
  Value *active = createBuiltinCall(builder, BuiltinId::SubGroupBallot, builder.getTrue());
  Value *size = input(spv::BuiltIn::SubgroupSize);
  Value *end =
      id == BuiltinId::SubGroupReduce ? size : input(spv::BuiltIn::SubgroupLocalInvocationId);
  const auto step = [&](Value *lane, MutableArrayRef<Value *> state) {
    Value *other =
        createBuiltinCall(builder, BuiltinId::SubGroupShuffle, {call.getArgOperand(1), lane});
    Value *bits = builder.CreateExtractElement(active, builder.CreateLShr(lane, 5));
    Value *isActive = builder.CreateTrunc(builder.CreateLShr(bits, builder.CreateAnd(lane, 31)),
                                          builder.getInt1Ty());
    Value *counts = builder.CreateICmp(
        id == BuiltinId::SubGroupScanInclusive ? CmpInst::ICMP_ULE : CmpInst::ICMP_ULT, lane, end);
    counts = builder.CreateAnd(isActive, counts);
    Value *combined = combine(builder, operation, state[0], other);
    // Intrinsics have been lowered by now, so a minimum or maximum must be a comparison.
    if (auto *extreme = dyn_cast<MinMaxIntrinsic>(combined)) {
      counts =
          builder.CreateAnd(counts, builder.CreateICmp(extreme->getPredicate(), other, state[0]));
      extreme->eraseFromParent();
      combined = other;
    }
    state[0] = builder.CreateSelect(counts, combined, state[0]);
  };
  return repeat(builder, size, {identityOf(operation, call.getType())}, step).front();
}

/// Switches on the position of the matching case instead.
void numberCases(IRBuilderBase &builder, SwitchInst &choice) {
  Value *position = builder.getInt32(choice.getNumCases());
  for (const auto &label : choice.cases()) {
    ConstantInt *number = builder.getInt32(label.getCaseIndex());
    position = builder.CreateSelect(
        builder.CreateICmpEQ(choice.getCondition(), label.getCaseValue()), number, position);
    label.setValue(number);
  }
  choice.setCondition(position);
}

/// Null if the instruction stays.
Value *expand(IRBuilderBase &builder, Instruction &instruction) {
  if (instruction.isIntDivRem() && isLong(&instruction))
    return divide(builder, instruction);
  if (isa<UIToFPInst, SIToFPInst, FPToUIInst, FPToSIInst>(instruction) &&
      (isLong(&instruction) || isLong(instruction.getOperand(0))))
    return convert(builder, cast<CastInst>(instruction));
  using enum BuiltinId;
  for (const BuiltinId id : {SubGroupReduce, SubGroupScanInclusive, SubGroupScanExclusive})
    if (isBuiltinCall(instruction, id) && isLong(&instruction))
      return scan(builder, cast<CallInst>(instruction), id);
  return nullptr;
}

} // namespace

void expandLongOperations(Module &module) {
  SmallVector<Instruction *> original;
  for (Function &function : module)
    append_range(original, make_pointer_range(instructions(function)));
  for (Instruction *instruction : original) {
    IRBuilder<> builder(instruction);
    if (auto *choice = dyn_cast<SwitchInst>(instruction); choice && isLong(choice->getCondition()))
      numberCases(builder, *choice);
    else if (Value *value = expand(builder, *instruction))
      replaceInstruction(*instruction, value);
  }
}

} // namespace lanewise::spirv
