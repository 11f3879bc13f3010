#include "vectorize/Lanes.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isComposite(const Type &type) { return type.isVectorTy() || type.isAggregateType(); }

/// Whether a uniform instruction gives one scalar even from wide operands.
bool narrows(const Instruction &instruction) {
  const Builtin *row = builtinOf(instruction);
  return isa<LoadInst>(instruction) || (row && row->atLeast != Scope::None);
}

/// Whether each lane does it anew, even if all happen to get the same result.
bool actsForEachLane(const Instruction &instruction) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) ||
         isBuiltinCall(instruction, BuiltinId::Printf);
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

Lanes::Lanes(const Function &source, const Uniformity &uniformity, unsigned width,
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

void Lanes::remark(const Instruction &about, StringRef kind, const Twine &reason,
                   bool isFallback) const {
  if (remarks)
    remarks->push_back({locationOf(about), kind, reason.str(), isFallback});
}

bool Lanes::branchesUniformly(const BasicBlock &block) const {
  return width == 1 || uniformity.branchScope(block) != Scope::None;
}

Type *Lanes::formType(const Value &value) const {
  return isWide(value) ? wideType(value.getType()) : value.getType();
}

Value *Lanes::formOf(const Value &source) const {
  return isa<Instruction, Argument>(source) ? forms.at(&source) : const_cast<Value *>(&source);
}

Value *Lanes::wideOf(const Value &source) {
  return isWide(source) ? formOf(source) : splat(formOf(source));
}

Value *Lanes::scalarOf(const Value &source) {
  return isWide(source) ? extractLane(formOf(source), source.getType(), firstLane())
                        : formOf(source);
}

Value *Lanes::splat(Value *scalar) {
  Type *type = scalar->getType();
  if (!isComposite(*type))
    return builder.CreateVectorSplat(width, scalar);
  return assemble(type, [&](unsigned index) {
    return splat(type->isVectorTy() ? builder.CreateExtractElement(scalar, index)
                                    : builder.CreateExtractValue(scalar, index));
  });
}

Value *Lanes::extractLane(Value *wideValue, Type *type, Value *lane) {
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

Value *Lanes::assemble(Type *type, function_ref<Value *(unsigned)> part) {
  Value *whole = PoisonValue::get(wideType(type));
  for (const unsigned index : seq(partCount(*type)))
    whole = builder.CreateInsertValue(whole, part(index), index);
  return whole;
}

Value *Lanes::part(Value *wideValue, unsigned index) {
  for (Value *whole = wideValue; auto *insert = dyn_cast<InsertValueInst>(whole);
       whole = insert->getAggregateOperand())
    if (insert->getIndices().front() == index) {
      if (insert->getNumIndices() == 1)
        return insert->getInsertedValueOperand();
      break;
    }
  return builder.CreateExtractValue(wideValue, index);
}

Value *Lanes::blend(Value *condition, Value *chosen, Value *other) {
  if (!chosen->getType()->isAggregateType())
    return builder.CreateSelect(condition, chosen, other);
  Value *whole = PoisonValue::get(chosen->getType());
  for (const unsigned index : seq(partCount(*chosen->getType())))
    whole = builder.CreateInsertValue(
        whole, blend(condition, part(chosen, index), part(other, index)), index);
  return whole;
}

Constant *Lanes::allLanes() const {
  return ConstantInt::getTrue(wideType(Type::getInt1Ty(builder.getContext())));
}

Constant *Lanes::noLanes() const { return Constant::getNullValue(allLanes()->getType()); }

Constant *Lanes::laneNumbers(Type *integer) const {
  SmallVector<Constant *> numbers;
  for (const unsigned lane : seq(width))
    numbers.push_back(ConstantInt::get(integer, lane));
  return ConstantVector::get(numbers);
}

Value *Lanes::activeWhere(Value *condition) {
  condition = builder.CreateFreeze(condition);
  return mask == allLanes() ? condition : builder.CreateAnd(mask, condition);
}

Value *Lanes::bitsOf(Value *lanes) {
  IntegerType *bits = builder.getIntNTy(width);
  return lanes == allLanes() ? Constant::getAllOnesValue(bits) : builder.CreateBitCast(lanes, bits);
}

Value *Lanes::any(Value *lanes) { return builder.CreateIsNotNull(bitsOf(lanes)); }

Value *Lanes::all(Value *lanes) {
  Value *bits = bitsOf(lanes);
  return builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
}

Value *Lanes::firstLane() {
  if (mask == allLanes())
    return builder.getInt32(0);
  Value *bits = builder.CreateZExt(bitsOf(mask), builder.getInt64Ty());
  bits = builder.CreateOr(bits, uint64_t(1) << (width - 1));
  return builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder.getTrue()),
      builder.getInt32Ty());
}

Value *Lanes::lastLane() {
  if (mask == allLanes())
    return builder.getInt32(width - 1);
  Value *bits = builder.CreateOr(builder.CreateZExt(bitsOf(mask), builder.getInt64Ty()), 1);
  Value *zeros = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, builder.getTrue());
  return builder.CreateXor(builder.CreateTrunc(zeros, builder.getInt32Ty()), 63);
}

BasicBlock *Lanes::newBlock(const Twine &name) {
  BasicBlock *current = builder.GetInsertBlock();
  return BasicBlock::Create(builder.getContext(), name, current->getParent(),
                            current->getNextNode());
}

AllocaInst *Lanes::newVariable(Type *type) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value *Lanes::either(Value *condition, function_ref<Value *()> likely,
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
