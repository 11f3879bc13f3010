#include "instrument/Shadows.h"

#include "instrument/SimpleAccesses.h"
#include "instrument/UnsetVariables.h"
#include "ir/Builtins.h"
#include "ir/Components.h"
#include "ir/KernelIR.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

/// A report names one of these, so a few are enough.
constexpr size_t mostSources = 12;
constexpr size_t mostTerms = 64;

Type *shadowTypeOf(Type *type) {
  if (auto *array = dyn_cast<ArrayType>(type))
    return ArrayType::get(shadowTypeOf(array->getElementType()), array->getNumElements());
  if (type->isStructTy())
    return StructType::get(type->getContext(), map_to_vector(type->subtypes(), shadowTypeOf));
  return type->getWithNewType(Type::getInt1Ty(type->getContext()));
}

unsigned fieldCount(const Type &type) {
  return type.isArrayTy() ? type.getArrayNumElements() : type.getStructNumElements();
}

Value *componentOf(IRBuilderBase &builder, Value *value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
}

/// A scalar or a vector, from its components.
Value *assemble(IRBuilderBase &builder, Type *type, function_ref<Value *(unsigned)> component) {
  if (!type->isVectorTy())
    return component(0);
  Value *whole = PoisonValue::get(type);
  for (const unsigned index : seq(componentCount(*type)))
    whole = builder.CreateInsertElement(whole, component(index), index);
  return whole;
}

uint32_t bytesOfComponent(IRBuilderBase &builder, Type *type, unsigned index) {
  const uint64_t size =
      builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type->getScalarType());
  return maskTrailingOnes<uint32_t>(size) << index * size;
}

/// A component is unset if all that it is made of is.
Value *ofBitCast(IRBuilderBase &builder, Value *shadow, Type *type) {
  const unsigned from = componentCount(*shadow->getType()), to = componentCount(*type);
  return assemble(builder, shadowTypeOf(type), [&](unsigned index) {
    Value *isUnset = builder.getTrue();
    for (const unsigned part : seq(index * from / to, divideCeil((index + 1) * from, to)))
      isUnset = builder.CreateAnd(isUnset, componentOf(builder, shadow, part));
    return isUnset;
  });
}

/// Whether every access through a pointer into the variable can reach only that variable.
bool staysToItself(AllocaInst &variable) {
  SmallSetVector<Value *, 16> pointers;
  pointers.insert(&variable);
  for (size_t next = 0; next < pointers.size(); ++next)
    for (const Use &use : pointers[next]->uses()) {
      auto &user = *cast<Instruction>(use.getUser());
      if (isa<PHINode, SelectInst>(user) && rootsOf(user).size() != 1)
        return false;
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
        pointers.insert(&user);
      else if (!isa<LoadInst, ICmpInst, LifetimeIntrinsic>(user) && !isUnsetFill(user) &&
               !(isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex()))
        return false;
    }
  return true;
}

/// Whether an operand of `or` makes room for a part of a word, or puts one in its place.
bool isPartOfWord(const Value *operand) {
  return match(operand, m_And(m_Value(), m_Constant())) ||
         match(operand, m_Shl(m_ZExt(m_Value()), m_Constant())) || isa<ZExtInst>(operand);
}

/// Whether the instruction's result does not take the shadows of its operands.
bool isAlwaysSet(const Instruction &instruction) {
  const Builtin *callee = builtinOf(instruction);
  return instruction.getType()->isVoidTy() || isa<AllocaInst>(instruction) ||
         (callee && is_contained({BuiltinId::SubGroupBallot, BuiltinId::Printf}, callee->id));
}

} // namespace

Shadows::Shadows(Function &kernel, Origins &origins) : origins(origins) {
  addPrivateShadows(kernel);
  findSources(kernel);
}

void Shadows::addPrivateShadows(Function &kernel) {
  for (Instruction &instruction : kernel.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && staysToItself(*variable)) {
      IRBuilder<> builder(variable);
      const uint64_t size = *variable->getAllocationSize(kernel.getDataLayout());
      AllocaInst *shadow = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size));
      shadow->setAlignment(variable->getAlign());
      shadowArrays[variable] = shadow;
    }
}

AllocaInst *Shadows::arrayOf(Instruction &access) const {
  Value *address = isUnsetFill(access) ? access.getOperand(0) : accessedAddress(access);
  const SmallVector<Value *, 2> roots = address ? rootsOf(*address) : SmallVector<Value *, 2>();
  return roots.size() == 1 && shadowArrays.contains(roots.front()) ? cast<AllocaInst>(roots.front())
                                                                   : nullptr;
}

void Shadows::findSources(Function &kernel) {
  // The edges through private arrays, from a stored value to the array and from that to its loads.
  DenseMap<const Value *, SmallVector<const Value *, 2>> throughMemory;
  SetVector<const Value *> pending;
  for (Instruction &instruction : instructions(kernel)) {
    Value *address = accessedAddress(instruction);
    if (const AllocaInst *array = arrayOf(instruction)) {
      if (isa<LoadInst>(instruction))
        throughMemory[array].push_back(&instruction);
      else
        throughMemory[instruction.getOperand(isUnsetFill(instruction))].push_back(array);
    } else if (address
                   ? !isa<StoreInst>(instruction) &&
                         any_of(rootsOf(*address),
                                [](const Value *root) {
                                  return !isPrivateVariable(*root) &&
                                         !(isa<GlobalVariable>(root) &&
                                           root->getType()->getPointerAddressSpace() != LocalSpace);
                                })
                   : unsetVariableOf(instruction) ||
                         isBuiltinCall(instruction, BuiltinId::SubGroupShuffle)) {
      sources[&instruction].insert(&instruction);
      pending.insert(&instruction);
    }
  }
  while (!pending.empty()) {
    const Value *value = pending.pop_back_val();
    const Sources own = sources[value];
    const auto passTo = [&](const Value *user) {
      for (Sources &theirs = sources[user]; const Instruction *source : own)
        if (theirs.size() < mostSources && theirs.insert(source))
          pending.insert(user);
    };
    for_each(throughMemory.lookup(value), passTo);
    if (!isa<AllocaInst>(value))
      for (const User *user : value->users())
        if (!isAlwaysSet(*cast<Instruction>(user)) &&
            !isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(user))
          passTo(user);
  }
}

Value *Shadows::of(Value &value) const {
  return shadows.lookup_or(&value, Constant::getNullValue(shadowTypeOf(value.getType())));
}

void Shadows::define(Instruction &instruction, Value *shadow) {
  if (sources.contains(&instruction))
    shadows[&instruction] = shadow;
}

Value *Shadows::any(IRBuilderBase &builder, Value *shadow) {
  Type *type = shadow->getType();
  Value *result = builder.getFalse();
  for (const unsigned index :
       seq(type->isAggregateType() ? fieldCount(*type) : componentCount(*type)))
    result = builder.CreateOr(result, type->isAggregateType()
                                          ? any(builder, builder.CreateExtractValue(shadow, index))
                                          : componentOf(builder, shadow, index));
  return result;
}

Value *Shadows::spread(IRBuilderBase &builder, Value *isUnset, Type *type) {
  if (!type->isAggregateType())
    return assemble(builder, shadowTypeOf(type), [&](unsigned) { return isUnset; });
  Value *whole = PoisonValue::get(shadowTypeOf(type));
  for (const unsigned index : seq(fieldCount(*type)))
    whole = builder.CreateInsertValue(
        whole, spread(builder, isUnset, ExtractValueInst::getIndexedType(type, index)), index);
  return whole;
}

Value *Shadows::bytesOf(IRBuilderBase &builder, Value &value) const {
  Value *bytes = builder.getInt32(0);
  for (const unsigned index : seq(componentCount(*value.getType())))
    bytes = builder.CreateOr(
        bytes,
        builder.CreateSelect(componentOf(builder, of(value), index),
                             builder.getInt32(bytesOfComponent(builder, value.getType(), index)),
                             builder.getInt32(0)));
  return bytes;
}

Value *Shadows::fromBytes(IRBuilderBase &builder, Value *bytes, Type *type) {
  return assemble(builder, shadowTypeOf(type), [&](unsigned index) {
    Value *own = builder.getInt32(bytesOfComponent(builder, type, index));
    return builder.CreateICmpEQ(type->isVectorTy() ? builder.CreateAnd(bytes, own) : bytes, own);
  });
}

Instruction *Shadows::mirror(Instruction &access) {
  const AllocaInst *array = arrayOf(access);
  if (!array || !sources.contains(array))
    return nullptr;
  const bool isFill = isUnsetFill(access);
  Value *offset = origins.of(isFill ? *access.getOperand(0) : *accessedAddress(access)).offset;
  IRBuilder<> builder(&access);
  Value *address = builder.CreatePtrAdd(shadowArrays.at(array), offset);
  if (auto *fill = dyn_cast<MemSetInst>(&access))
    return builder.CreateMemSet(address, builder.getInt8(0xff), fill->getLength(),
                                fill->getDestAlign());
  Type *type = accessedType(access);
  Type *bits = type->getWithNewType(
      builder.getIntNTy(access.getDataLayout().getTypeStoreSizeInBits(type->getScalarType())));
  if (isa<StoreInst>(access))
    return builder.CreateAlignedStore(builder.CreateSExt(of(*access.getOperand(0)), bits), address,
                                      accessAlignment(access));
  LoadInst *load = builder.CreateAlignedLoad(bits, address, accessAlignment(access));
  define(access, builder.CreateICmpEQ(load, Constant::getAllOnesValue(bits)));
  return load;
}

Value *Shadows::either(Builder &builder, Value *left, Value *right) const {
  const auto termsOf = [&](Value *shadow) {
    return terms.lookup_or(shadow, match(shadow, m_Zero()) ? Terms() : Terms{shadow});
  };
  const Terms ofLeft = termsOf(left), ofRight = termsOf(right);
  Terms all;
  std::ranges::set_union(ofLeft, ofRight, std::back_inserter(all));
  if (all.size() == ofLeft.size() || all.size() == ofRight.size())
    return all.size() == ofLeft.size() ? left : right;
  // The folder would search both operands for implications, in time exponential in their depth.
  Value *result = builder.Insert(BinaryOperator::CreateOr(left, right));
  if (all.size() <= mostTerms)
    terms[result] = std::move(all);
  return result;
}

/// `false && x` and `true || x` are set, whatever `x` is.
Value *Shadows::ofLogic(Builder &builder, Instruction &logic) const {
  Value *left = logic.getOperand(0), *right = logic.getOperand(1);
  const bool isOr = logic.getOpcode() == Instruction::Or;
  if (of(*left) == of(*right))
    return of(*left);
  Value *both = builder.CreateAnd(of(*left), of(*right));
  if (isOr && (isPartOfWord(left) || isPartOfWord(right)))
    return both;
  Value *decisive =
      isOr ? Constant::getAllOnesValue(logic.getType()) : Constant::getNullValue(logic.getType());
  const auto comesFrom = [&](Value *unset, Value *other) {
    Value *isOpen = builder.CreateICmpNE(other, decisive);
    return builder.CreateAnd(of(*unset),
                             isa<ConstantInt>(isOpen) ? isOpen : builder.CreateFreeze(isOpen));
  };
  return either(builder, both, either(builder, comesFrom(left, right), comesFrom(right, left)));
}

Value *Shadows::ofOperands(Builder &builder, Instruction &instruction) const {
  const Builtin *callee = builtinOf(instruction);
  Type *type = shadowTypeOf(instruction.getType());
  const bool isByComponent =
      type->isVectorTy() && (!callee || callee->kind == BuiltinKind::Elementwise);
  Value *whole = builder.getFalse(), *each = Constant::getNullValue(type);
  for (Value *operand : instruction.operand_values())
    if (Value *shadow = shadows.lookup(operand);
        shadow && isByComponent && shadow->getType() == type)
      each = either(builder, each, shadow);
    else if (shadow)
      whole = either(builder, whole, any(builder, shadow));
  Value *shadow = spread(builder, whole, instruction.getType());
  return isByComponent ? either(builder, shadow, each) : shadow;
}

Value *Shadows::compute(Builder &builder, Instruction &instruction) const {
  const auto operand = [&](unsigned index) { return of(*instruction.getOperand(index)); };
  if (unsetVariableOf(instruction))
    return builder.getTrue();
  switch (instruction.getOpcode()) {
  case Instruction::And:
  case Instruction::Or:
    return ofLogic(builder, instruction);
  case Instruction::BitCast:
    return ofBitCast(builder, operand(0), instruction.getType());
  case Instruction::Select:
    return builder.CreateSelect(
        operand(0), spread(builder, builder.getTrue(), instruction.getType()),
        builder.CreateSelect(builder.CreateFreeze(instruction.getOperand(0)), operand(1),
                             operand(2)));
  case Instruction::ExtractValue:
    return builder.CreateExtractValue(operand(0), cast<ExtractValueInst>(instruction).getIndices());
  case Instruction::InsertValue:
    return builder.CreateInsertValue(operand(0), operand(1),
                                     cast<InsertValueInst>(instruction).getIndices());
  case Instruction::ExtractElement:
    return builder.CreateOr(builder.CreateExtractElement(operand(0), instruction.getOperand(1)),
                            operand(1));
  case Instruction::InsertElement:
    return builder.CreateInsertElement(operand(0), operand(1), instruction.getOperand(2));
  case Instruction::ShuffleVector:
    return assemble(builder, shadowTypeOf(instruction.getType()), [&](unsigned index) -> Value * {
      const int from = cast<ShuffleVectorInst>(instruction).getMaskValue(index);
      const int count = int(componentCount(*operand(0)->getType()));
      return from < 0 ? builder.getFalse()
                      : componentOf(builder, operand(from / count), from % count);
    });
  default:
    return ofOperands(builder, instruction);
  }
}

void Shadows::visit(Instruction &instruction) {
  if (!sources.contains(&instruction) || isa<AllocaInst>(instruction))
    return;
  Builder builder(instruction.getContext(), InstSimplifyFolder(instruction.getDataLayout()));
  builder.SetInsertPoint(&instruction);
  if (auto *phi = dyn_cast<PHINode>(&instruction)) {
    phis.push_back(phi);
    // Until `finish`, it has inputs that no folding can draw a conclusion from.
    PHINode *shadow = builder.CreatePHI(shadowTypeOf(phi->getType()), phi->getNumIncomingValues());
    define(*phi, new FreezeInst(shadow, "", phi->getParent()->getFirstInsertionPt()));
  } else {
    define(instruction, compute(builder, instruction));
  }
}

void Shadows::finish() {
  for (PHINode *phi : phis) {
    auto *shadow = cast<PHINode>(cast<FreezeInst>(of(*phi))->getOperand(0));
    for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
      shadow->addIncoming(of(*value), block);
  }
}

} // namespace lanewise
