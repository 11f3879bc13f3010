#include "target/spirv/Legalize.h"

#include "ir/Builtins.h"
#include "ir/Components.h"
#include "ir/KernelIR.h"
#include "target/spirv/Accesses.h"
#include "target/spirv/Bits.h"
#include "target/spirv/NativeTypes.h"
#include "target/spirv/WideIntegers.h"
#include "transform/MemoryIntrinsics.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

bool isSignedOperation(const Instruction &instruction) {
  const auto *comparison = dyn_cast<ICmpInst>(&instruction);
  return comparison
             ? comparison->isSigned()
             : is_contained<unsigned>({Instruction::SDiv, Instruction::SRem, Instruction::AShr,
                                       Instruction::SExt, Instruction::SIToFP, Instruction::FPToSI},
                                      instruction.getOpcode());
}

/// The type of the result and those of the operands.
SmallVector<Type *> typesOf(const Instruction &instruction) {
  SmallVector<Type *> types{instruction.getType()};
  for (const Value *operand : instruction.operand_values())
    types.push_back(operand->getType());
  return types;
}

/// Applies one rewrite at a time, and then revisits the instructions that the rewrite produced.
class Legalizer {
public:
  Legalizer(Function &function, const Profile &profile)
      : function(function), profile(profile), builder(function.getContext()) {}

  Error run() {
    for (BasicBlock &block : function)
      for (auto next = block.begin(); next != block.end();) {
        Instruction &instruction = *next;
        Instruction *previous = instruction.getPrevNode();
        if (!rewrite(instruction)) {
          if (any_of(typesOf(instruction), isWide) && !onlyPassesOn(instruction))
            return errorAt(locationOf(instruction),
                           Twine("'") + instruction.getOpcodeName() +
                               "' on integers of over 64 bits cannot be lowered to SPIR-V");
          ++next;
        } else {
          next = previous ? std::next(previous->getIterator()) : block.begin();
        }
      }
    return Error::success();
  }

private:
  bool native(const Type *type) const { return isNative(type, profile); }
  bool isArray(const Type *type) const { return type->isVectorTy() && !native(type); }
  bool isOdd(const Type *type) const { return type->isIntegerTy() && !native(type); }

  static bool onlyPassesOn(const Instruction &instruction) {
    return isPairCast(instruction) ||
           (!builtinOf(instruction) &&
            isa<PHINode, SelectInst, FreezeInst, ExtractElementInst, InsertElementInst,
                ExtractValueInst, InsertValueInst, ReturnInst, CallInst>(instruction));
  }

  bool rewrite(Instruction &instruction) {
    builder.SetInsertPoint(&instruction);
    if (AccessView::is(instruction))
      return rewriteAccess(instruction);
    if (auto *choice = dyn_cast<SwitchInst>(&instruction))
      return widenSelector(*choice);
    Value *value = replacementOf(instruction);
    if (value)
      replaceInstruction(instruction, value);
    return value != nullptr;
  }

  bool rewriteAccess(Instruction &instruction) {
    if (instruction.isAtomic())
      return false;
    const AccessView access(instruction);
    Type *scalar = access.type->getScalarType();
    const unsigned bits = scalar->isPointerTy() ? 64 : scalar->getScalarSizeInBits();
    const bool isUnit = access.type->isIntegerTy(8) || access.type->isIntegerTy(16);
    const bool aligned = 8 * access.align.value() >= bits;
    const bool reachable = !profile.isVulkan() || bits > 16 ||
                           profile.allows(bits == 8 ? spv::Capability::StorageBuffer8BitAccess
                                                    : spv::Capability::StorageBuffer16BitAccess);
    if (native(access.type) && bits != 1 && aligned && reachable)
      return false;
    if (isUnit && aligned) {
      const auto [word, address] = locateInWord(builder, *access.pointer);
      widenAccess(instruction, word, 4, address, /*shared=*/true);
    } else {
      splitAccess(instruction, bits == 64 ? 8 : 4);
    }
    return true;
  }

  /// Zero-extends the condition and the cases of a switch to a native integer type.
  bool widenSelector(SwitchInst &choice) {
    Type *type = choice.getCondition()->getType();
    if (isWide(type) || (native(type) && !type->isIntegerTy(1)))
      return false;
    choice.setCondition(widen(choice.getCondition(), false));
    const unsigned bits = choice.getCondition()->getType()->getIntegerBitWidth();
    for (const auto &label : choice.cases())
      label.setValue(builder.getInt(label.getCaseValue()->getValue().zext(bits)));
    return true;
  }

  Value *replacementOf(Instruction &instruction) {
    if (isPairCast(instruction))
      return nullptr;
    const SmallVector<Type *> types = typesOf(instruction);
    const bool hasArray = any_of(types, [&](const Type *type) { return isArray(type); });
    if (isa<BitCastInst>(instruction))
      return repack(instruction);
    if (isa<ExtractElementInst, InsertElementInst>(instruction))
      return indexByConstants(instruction, hasArray);
    if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
      return hasArray ? expandShuffle(*shuffle) : nullptr;
    if (auto *select = dyn_cast<SelectInst>(&instruction); select && types[0]->isAggregateType())
      return selectMembers(*select);
    if (auto *call = dyn_cast<CallInst>(&instruction))
      return replaceCall(*call, hasArray);
    if (!isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst>(
            instruction))
      return nullptr;
    if (hasArray)
      return scalarize(instruction);
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      return addBytes(*address);
    return isa<SelectInst>(instruction) ? nullptr : replaceArithmetic(instruction, types);
  }

  Value *replaceArithmetic(Instruction &instruction, ArrayRef<Type *> types) {
    Type *type = instruction.getType();
    Type *i64 = builder.getInt64Ty();
    Value *left = instruction.getOperand(0);
    if (isa<PtrToAddrInst>(instruction) || (isa<PtrToIntInst>(instruction) && type != i64))
      return builder.CreateZExtOrTrunc(builder.CreatePtrToInt(left, i64), type);
    if (isa<IntToPtrInst>(instruction) && left->getType() != i64)
      return builder.CreateIntToPtr(builder.CreateZExtOrTrunc(left, i64), type);
    const auto *comparison = dyn_cast<ICmpInst>(&instruction);
    if (comparison && left->getType()->isPointerTy())
      return builder.CreateICmp(comparison->getPredicate(), builder.CreatePtrToInt(left, i64),
                                builder.CreatePtrToInt(instruction.getOperand(1), i64));
    if (any_of(types, isWide))
      return expandWideInteger(builder, instruction);
    if (Value *widened = widenOperation(instruction))
      return widened;
    // Vulkan leaves OpSRem undefined for negative operands.
    if (profile.isVulkan() && instruction.getOpcode() == Instruction::SRem) {
      Value *right = instruction.getOperand(1);
      return builder.CreateSub(left, builder.CreateMul(builder.CreateSDiv(left, right), right));
    }
    return nullptr;
  }

  Type *containerOf(Type *type) const {
    return type->getWithNewBitWidth(containerBits(type->getScalarSizeInBits(), profile));
  }

  Value *widen(Value *value, bool isSigned) {
    Type *container = containerOf(value->getType());
    const unsigned bits = value->getType()->getScalarSizeInBits();
    if (!isSigned || bits == 1)
      return builder.CreateIntCast(value, container, isSigned);
    const unsigned spare = container->getScalarSizeInBits() - bits;
    return builder.CreateAShr(builder.CreateShl(builder.CreateZExt(value, container), spare),
                              spare);
  }

  /// Promotes an operation on i1 or an odd-width integer to its container type. Null if not needed.
  Value *widenOperation(Instruction &instruction) {
    const auto lacksArithmetic = [&](Type *type) {
      return isOdd(type) || type->isIntOrIntVectorTy(1);
    };
    Type *type = instruction.getType();
    Value *left = instruction.getOperand(0);
    const bool isSigned = isSignedOperation(instruction);
    if (isa<FPToSIInst, FPToUIInst>(instruction) && lacksArithmetic(type))
      return builder.CreateTrunc(
          builder.CreateCast(cast<CastInst>(instruction).getOpcode(), left, containerOf(type)),
          type);
    if (isa<SExtInst>(instruction) && !left->getType()->isIntOrIntVectorTy(1)) {
      if (isOdd(left->getType()))
        return builder.CreateSExtOrTrunc(widen(left, true), type);
      if (isOdd(type))
        return builder.CreateTrunc(builder.CreateSExt(left, containerOf(type)), type);
    }
    if (!lacksArithmetic(left->getType()) || instruction.isBitwiseLogicOp())
      return nullptr;
    if (isa<SIToFPInst, UIToFPInst>(instruction))
      return builder.CreateCast(cast<CastInst>(instruction).getOpcode(), widen(left, isSigned),
                                type);
    if (instruction.isCast())
      return nullptr;
    left = widen(left, isSigned);
    Value *right = widen(instruction.getOperand(1), isSigned);
    if (const auto *comparison = dyn_cast<ICmpInst>(&instruction))
      return builder.CreateICmp(comparison->getPredicate(), left, right);
    return builder.CreateTrunc(
        builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), left, right), type);
  }

  Value *repack(Instruction &cast) {
    const auto isDirect = [&](Type *type) { return native(type) && !type->isIntOrIntVectorTy(1); };
    Type *from = cast.getOperand(0)->getType();
    Type *to = cast.getType();
    const bool ofOneNumber = !from->isVectorTy() && !to->isVectorTy();
    // OpBitcast needs one count of components to be a multiple of the other.
    const auto [fewer, more] = std::minmax({componentCount(*from), componentCount(*to)});
    if (ofOneNumber || (isDirect(from) && isDirect(to) && more % fewer == 0))
      return nullptr;
    BitString bits(builder);
    bits.put(cast.getOperand(0));
    return bits.get(to);
  }

  /// Turns a variable index into selects if the vector is held as an array, and else into an i32. A
  /// constant index that is out of range gives poison.
  Value *indexByConstants(Instruction &instruction, bool ofArray) {
    Value *vector = instruction.getOperand(0);
    Value *index = instruction.getOperand(instruction.getNumOperands() - 1);
    const unsigned count = componentCount(*vector->getType());
    if (const auto *constant = dyn_cast<ConstantInt>(index))
      return constant->getValue().ult(count) ? nullptr : PoisonValue::get(instruction.getType());
    if (!ofArray && index->getType()->isIntegerTy(32))
      return nullptr;
    index = builder.CreateZExtOrTrunc(index, builder.getInt32Ty());
    const bool inserts = isa<InsertElementInst>(instruction);
    if (!ofArray)
      return inserts ? builder.CreateInsertElement(vector, instruction.getOperand(1), index)
                     : builder.CreateExtractElement(vector, index);
    Value *result = PoisonValue::get(instruction.getType());
    for (unsigned position = 0; position < count; ++position) {
      Value *isHere = builder.CreateICmpEQ(index, builder.getInt32(position));
      Value *element = builder.CreateExtractElement(vector, position);
      result = inserts
                   ? builder.CreateInsertElement(
                         result, builder.CreateSelect(isHere, instruction.getOperand(1), element),
                         position)
                   : builder.CreateSelect(isHere, element, result);
    }
    return result;
  }

  Value *expandShuffle(ShuffleVectorInst &shuffle) {
    const unsigned count = componentCount(*shuffle.getOperand(0)->getType());
    Value *result = PoisonValue::get(shuffle.getType());
    for (const auto [position, source] : enumerate(shuffle.getShuffleMask()))
      if (source != PoisonMaskElem)
        result = builder.CreateInsertElement(
            result,
            builder.CreateExtractElement(shuffle.getOperand(source / count), source % count),
            position);
    return result;
  }

  Value *selectMembers(SelectInst &select) {
    Type *type = select.getType();
    Value *result = PoisonValue::get(type);
    const unsigned count =
        type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
    for (unsigned index = 0; index < count; ++index) {
      Value *ifTrue = builder.CreateExtractValue(select.getTrueValue(), index);
      Value *ifFalse = builder.CreateExtractValue(select.getFalseValue(), index);
      result = builder.CreateInsertValue(
          result, builder.CreateSelect(select.getCondition(), ifTrue, ifFalse), index);
    }
    return result;
  }

  Value *addBytes(GetElementPtrInst &address) {
    if (address.getSourceElementType()->isIntegerTy(8) && address.getNumIndices() == 1 &&
        address.getOperand(1)->getType()->isIntegerTy(64))
      return nullptr;
    return builder.CreatePtrAdd(address.getPointerOperand(),
                                emitGEPOffset(&builder, function.getDataLayout(), &address), "",
                                address.getNoWrapFlags());
  }

  Value *replaceCall(CallInst &call, bool hasArray) {
    const Builtin *entry = builtinOf(call);
    if (entry && entry->kind == BuiltinKind::Subgroup && entry->resultLetters() == "T") {
      // OpenCL's subgroup instructions take scalars.
      if (hasArray || (call.getType()->isVectorTy() && !profile.isVulkan()))
        return scalarize(call);
      return widenCollective(call, *entry);
    }
    const bool elementwise =
        entry ? entry->kind == BuiltinKind::Elementwise : isa<IntrinsicInst>(call);
    if (hasArray && elementwise)
      return scalarize(call);
    const bool lacksInstruction =
        isOdd(call.getType()) || (splitsLongs(profile) && call.getType()->isIntegerTy(64));
    return entry && lacksInstruction ? chooseByComparing(call, entry->id) : nullptr;
  }

  /// The integer builtins that GLSL.std.450 has for every width. Null for any other.
  Value *chooseByComparing(CallInst &call, BuiltinId id) {
    using enum BuiltinId;
    const bool isSigned = !is_contained({UMin, UMax, UClamp}, id);
    const auto pick = [&](Value *left, Value *right, bool lesser) {
      Value *isLess =
          builder.CreateICmp(isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, left, right);
      return builder.CreateSelect(isLess, lesser ? left : right, lesser ? right : left);
    };
    Value *x = call.getOperand(0);
    switch (id) {
    case SMin:
    case UMin:
    case SMax:
    case UMax:
      return pick(x, call.getArgOperand(1), id == SMin || id == UMin);
    case SClamp:
    case UClamp:
      return pick(pick(x, call.getArgOperand(1), false), call.getArgOperand(2), true);
    case SAbs:
      return pick(x, builder.CreateNeg(x), false);
    case SSign:
      return pick(pick(x, Constant::getAllOnesValue(x->getType()), false),
                  ConstantInt::get(x->getType(), 1), true);
    default:
      return nullptr;
    }
  }

  /// Promotes a subgroup operation on a narrow integer to 32 bits, which every device supports.
  Value *widenCollective(CallInst &call, const Builtin &entry) {
    Type *type = call.getType();
    if (!type->isIntOrIntVectorTy() || type->getScalarSizeInBits() >= 32)
      return nullptr;
    SmallVector<Value *> operands(call.args());
    const size_t position = entry.operandLetters().find('T');
    const auto operation = position ? GroupOperation(cast<ConstantInt>(operands[0])->getZExtValue())
                                    : GroupOperation();
    // A min or max shifts the value into the top bits, so that its identity truncates correctly.
    const bool orders = operation >= GroupOperation::SMin && operation <= GroupOperation::FMax;
    const unsigned shift = orders ? 32 - type->getScalarSizeInBits() : 0;
    operands[position] = builder.CreateShl(
        builder.CreateZExt(operands[position], type->getWithNewBitWidth(32)), shift);
    CallInst *wide = createBuiltinCall(builder, entry.id, operands);
    wide->copyMetadata(call);
    return builder.CreateTrunc(builder.CreateLShr(wide, shift), type);
  }

  Value *componentOf(Instruction &instruction, unsigned position) {
    Value *scalar = recreateWith(
        builder, instruction, instruction.getType()->getScalarType(), [&](Value *operand) {
          return operand->getType()->isVectorTy() ? builder.CreateExtractElement(operand, position)
                                                  : operand;
        });
    if (builtinOf(instruction))
      cast<Instruction>(scalar)->copyMetadata(instruction);
    return scalar;
  }

  Value *scalarize(Instruction &instruction) {
    Type *type = instruction.getType();
    const bool twoResults = type->isStructTy();
    SmallVector<Value *, 2> results;
    for (Type *result : twoResults ? type->subtypes() : ArrayRef(type))
      results.push_back(PoisonValue::get(result));
    for (unsigned position = 0; position < componentCount(*results[0]->getType()); ++position) {
      Value *component = componentOf(instruction, position);
      for (auto [index, result] : enumerate(results))
        result = builder.CreateInsertElement(
            result, twoResults ? builder.CreateExtractValue(component, index) : component,
            position);
    }
    if (!twoResults)
      return results[0];
    Value *pair = builder.CreateInsertValue(PoisonValue::get(type), results[0], 0);
    return builder.CreateInsertValue(pair, results[1], 1);
  }

  Function &function;
  const Profile &profile;
  IRBuilder<> builder;
};

void collectExpressions(Value *value, SetVector<Constant *> &found) {
  if (isa<ConstantExpr, GlobalValue>(value))
    found.insert(cast<Constant>(value));
  if (isa<ConstantExpr, ConstantAggregate>(value))
    for (Value *part : cast<Constant>(value)->operand_values())
      collectExpressions(part, found);
}

} // namespace

void expandConstantExpressions(Function &function) {
  SetVector<Constant *> found;
  for (Instruction &instruction : instructions(function))
    for (Value *operand : instruction.operand_values())
      if (!isa<GlobalValue>(operand))
        collectExpressions(operand, found);
  SmallVector<Constant *> expressions(found.getArrayRef());
  const auto variables = partition(expressions, IsaPred<ConstantExpr>);
  convertUsersOfConstantsToInstructions({expressions.begin(), variables}, &function, false, true);
  convertUsersOfConstantsToInstructions({variables, expressions.end()}, &function, false, false);
}

Value *recreateWith(IRBuilderBase &builder, Instruction &instruction, Type *type,
                    function_ref<Value *(Value *)> change) {
  auto *call = dyn_cast<CallInst>(&instruction);
  const auto operands = map_to_vector(call ? call->args() : instruction.operands(), change);
  if (const Builtin *entry = builtinOf(instruction))
    return createBuiltinCall(builder, entry->id, operands, type->isStructTy() ? nullptr : type);
  if (call)
    return builder.CreateIntrinsic(type, call->getIntrinsicID(), operands);
  Instruction *copy = instruction.clone();
  copy->mutateType(type);
  for (auto [use, operand] : zip(copy->operands(), operands))
    use.set(operand);
  return builder.Insert(copy);
}

void expandIntrinsics(Function &function) {
  expandMemoryIntrinsics(function);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call)
      continue;
    IRBuilder<> builder(call);
    const Intrinsic::ID id = call->getIntrinsicID();
    if (id == Intrinsic::ptrmask) {
      Value *pointer = call->getArgOperand(0);
      Value *mask = call->getArgOperand(1);
      Value *cleared = builder.CreateAnd(builder.CreatePtrToInt(pointer, mask->getType()),
                                         builder.CreateNot(mask));
      call->replaceAllUsesWith(builder.CreatePtrAdd(pointer, builder.CreateNeg(cleared)));
    } else if (id == Intrinsic::ptr_annotation) {
      call->replaceAllUsesWith(call->getArgOperand(0));
    } else if (!call->isAssumeLikeIntrinsic() && id != Intrinsic::donothing) {
      continue;
    } else if (!call->use_empty()) {
      call->replaceAllUsesWith(PoisonValue::get(call->getType()));
    }
    call->eraseFromParent();
  }
}

Error legalize(Function &function, const Profile &profile) {
  return Legalizer(function, profile).run();
}

} // namespace lanewise::spirv
