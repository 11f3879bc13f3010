#include "vectorize/WideningState.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "support/Assert.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isComposite(const Type &type) { return type.isVectorTy() || type.isAggregateType(); }

/// Whether a uniform instruction has a scalar form even if an operand is wide, as a ballot does.
bool narrows(const Instruction &instruction) {
  const Builtin *entry = builtinOf(instruction);
  return isa<LoadInst>(instruction) || (entry && entry->atLeast != Scope::None);
}

/// Whether it has a side effect that each lane must perform, even if all operands are uniform.
bool actsForEachLane(const Instruction &instruction) {
  const Builtin *entry = builtinOf(instruction);
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) ||
         (entry && (entry->kind == BuiltinKind::Output || entry->kind == BuiltinKind::Service));
}

} // namespace

unsigned partCount(const Type &type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(&type))
    return vector->getNumElements();
  if (type.isArrayTy())
    return type.getArrayNumElements();
  return type.isStructTy() ? type.getStructNumElements() : 0;
}

Type *partType(Type &type, unsigned part) {
  return type.getContainedType(type.isStructTy() ? part : 0);
}

Type *wideType(Type *type, unsigned width) {
  if (type->isVoidTy())
    return type;
  if (!isComposite(*type))
    return FixedVectorType::get(type, width);
  if (!type->isStructTy())
    return ArrayType::get(wideType(partType(*type, 0), width), partCount(*type));
  SmallVector<Type *> fields;
  for (Type *field : type->subtypes())
    fields.push_back(wideType(field, width));
  return StructType::get(type->getContext(), fields);
}

WideningState::WideningState(const Function &source, const Uniformity &uniformity, unsigned width,
                             bool wideArguments)
    : width(width), uniformity(uniformity), layout(source.getDataLayout()),
      builder(source.getContext()) {
  if (width == 1)
    return;
  SmallVector<const Value *> work;
  const auto makeWide = [&](const Value &value) {
    if (!value.getType()->isVoidTy() && wide.insert(&value).second)
      work.push_back(&value);
  };
  if (wideArguments)
    for_each(source.args(), makeWide);
  for (const Instruction &instruction : instructions(source))
    if (!isa<AllocaInst>(instruction) &&
        (actsForEachLane(instruction) || !uniformity.shapeOf(instruction).isUniform()))
      makeWide(instruction);
  while (!work.empty())
    for (const User *user : work.pop_back_val()->users())
      if (!narrows(*cast<Instruction>(user)))
        makeWide(*user);
}

void WideningState::remark(const Instruction &about, StringRef kind, const Twine &reason,
                           bool isFallback) const {
  if (remarks)
    remarks->push_back({locationOf(about), kind, reason.str(), isFallback});
}

bool WideningState::branchesUniformly(const BasicBlock &block) const {
  return width == 1 || uniformity.branchScope(block) != Scope::None;
}

Type *WideningState::formType(const Value &value) const {
  return isWide(value) ? wideType(value.getType()) : value.getType();
}

Value *WideningState::formOf(const Value &source) const {
  LANEWISE_ASSERT((!isa<Instruction, Argument>(source) || forms.contains(&source)),
                  "a value is widened before its uses");
  return isa<Instruction, Argument>(source) ? forms.at(&source) : const_cast<Value *>(&source);
}

Value *WideningState::wideOf(const Value &source) {
  return isWide(source) ? formOf(source) : splat(formOf(source));
}

Value *WideningState::scalarOf(const Value &source) {
  return isWide(source) ? extractLane(formOf(source), source.getType(), firstLane())
                        : formOf(source);
}

Value *WideningState::splat(Value *scalar) {
  Type *type = scalar->getType();
  if (!isComposite(*type))
    return builder.CreateVectorSplat(width, scalar);
  return assemble(type, [&](unsigned index) {
    return splat(type->isVectorTy() ? builder.CreateExtractElement(scalar, index)
                                    : builder.CreateExtractValue(scalar, index));
  });
}

Value *WideningState::extractLane(Value *wideValue, Type *type, Value *lane) {
  if (!isComposite(*type))
    return builder.CreateExtractElement(wideValue, lane);
  Value *whole = PoisonValue::get(type);
  for (const unsigned index : seq(partCount(*type))) {
    Value *piece = extractLane(part(wideValue, index), partType(*type, index), lane);
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, piece, index)
                               : builder.CreateInsertValue(whole, piece, index);
  }
  return whole;
}

Value *WideningState::assemble(Type *type, function_ref<Value *(unsigned)> part) {
  Value *whole = PoisonValue::get(wideType(type));
  for (const unsigned index : seq(partCount(*type)))
    whole = builder.CreateInsertValue(whole, part(index), index);
  return whole;
}

Value *WideningState::part(Value *wideValue, unsigned index) {
  for (Value *whole = wideValue; auto *insert = dyn_cast<InsertValueInst>(whole);
       whole = insert->getAggregateOperand())
    if (insert->getIndices().front() == index) {
      if (insert->getNumIndices() == 1)
        return insert->getInsertedValueOperand();
      break;
    }
  return builder.CreateExtractValue(wideValue, index);
}

Value *WideningState::blend(Value *condition, Value *chosen, Value *other) {
  if (!chosen->getType()->isAggregateType())
    return builder.CreateSelect(condition, chosen, other);
  Value *whole = PoisonValue::get(chosen->getType());
  for (const unsigned index : seq(partCount(*chosen->getType())))
    whole = builder.CreateInsertValue(
        whole, blend(condition, part(chosen, index), part(other, index)), index);
  return whole;
}

Constant *WideningState::allLanes() const {
  return ConstantInt::getTrue(wideType(Type::getInt1Ty(builder.getContext())));
}

Constant *WideningState::noLanes() const { return Constant::getNullValue(allLanes()->getType()); }

Constant *WideningState::laneNumbers(Type *integer) const {
  SmallVector<Constant *> numbers;
  for (const unsigned lane : seq(width))
    numbers.push_back(ConstantInt::get(integer, lane));
  return ConstantVector::get(numbers);
}

Value *WideningState::activeWhere(Value *condition) {
  condition = builder.CreateFreeze(condition);
  return mask == allLanes() ? condition : builder.CreateAnd(mask, condition);
}

Value *WideningState::bitsOf(Value *lanes) {
  IntegerType *bits = builder.getIntNTy(width);
  return lanes == allLanes() ? Constant::getAllOnesValue(bits) : builder.CreateBitCast(lanes, bits);
}

Value *WideningState::any(Value *lanes) { return builder.CreateIsNotNull(bitsOf(lanes)); }

Value *WideningState::all(Value *lanes) {
  Value *bits = bitsOf(lanes);
  return builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
}

Value *WideningState::firstLane() {
  if (mask == allLanes())
    return builder.getInt32(0);
  Value *bits = builder.CreateZExt(bitsOf(mask), builder.getInt64Ty());
  bits = builder.CreateOr(bits, uint64_t(1) << (width - 1));
  return builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder.getTrue()),
      builder.getInt32Ty());
}

Value *WideningState::lastLane() {
  if (mask == allLanes())
    return builder.getInt32(width - 1);
  Value *bits = builder.CreateOr(builder.CreateZExt(bitsOf(mask), builder.getInt64Ty()), 1);
  Value *zeros = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, builder.getTrue());
  return builder.CreateXor(builder.CreateTrunc(zeros, builder.getInt32Ty()), 63);
}

BasicBlock *WideningState::newBlock(const Twine &name) {
  BasicBlock *current = builder.GetInsertBlock();
  return BasicBlock::Create(builder.getContext(), name, current->getParent(),
                            current->getNextNode());
}

AllocaInst *WideningState::newVariable(Type *type) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value *WideningState::either(Value *condition, function_ref<Value *()> likely,
                             function_ref<Value *()> unlikely) {
  BasicBlock *join = newBlock("join");
  BasicBlock *rare = newBlock("unlikely");
  BasicBlock *common = newBlock("likely");
  builder.CreateCondBr(builder.CreateFreeze(condition), common, rare,
                       MDBuilder(builder.getContext()).createLikelyBranchWeights());
  SmallVector<std::pair<Value *, BasicBlock *>, 2> results;
  for (auto [block, emit] : {std::pair(common, likely), std::pair(rare, unlikely)}) {
    builder.SetInsertPoint(block);
    Value *result = emit();
    results.emplace_back(result, builder.GetInsertBlock());
    builder.CreateBr(join);
  }
  builder.SetInsertPoint(join);
  if (!results.front().first)
    return nullptr;
  PHINode *phi = builder.CreatePHI(results.front().first->getType(), results.size());
  for (const auto &[result, block] : results)
    phi->addIncoming(result, block);
  return phi;
}

} // namespace lanewise
