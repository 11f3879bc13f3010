#include "target/spirv/Halves.h"

#include "ir/Builtins.h"
#include "target/spirv/Accesses.h"
#include "target/spirv/HalfBits.h"
#include "target/spirv/Legalize.h"
#include "target/spirv/Primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

bool isHalves(const Value *value) { return value->getType()->getScalarType()->isHalfTy(); }

bool isConversion(const Instruction &instruction) {
  return (isa<FPExtInst, FPTruncInst>(instruction) ||
          isBuiltinCall(instruction, BuiltinId::NarrowFloat)) &&
         computesWithHalf(instruction);
}

/// Whether computing in floats gives the same result. A float has over twice the digits of a half,
/// so rounding twice is harmless for basic operations, but not for `fma` or `nextafter`.
bool canWiden(const Instruction &instruction) {
  if (isConversion(instruction) || !computesWithHalf(instruction))
    return false;
  if (!isa<CallInst>(instruction))
    return true;
  const Intrinsic::ID intrinsic = cast<CallInst>(instruction).getIntrinsicID();
  const Builtin *entry = builtinOf(instruction);
  if (!entry)
    entry =
        find_if(builtinTable(), [&](const Builtin &other) { return other.intrinsic == intrinsic; });
  return entry != builtinTable().end() && entry->isPure() &&
         is_contained({"F", "s", "i"}, entry->resultLetters()) &&
         !is_contained({BuiltinId::Fma, BuiltinId::Nextafter, BuiltinId::Nan}, entry->id);
}

Value *computeInFloats(IRBuilderBase &builder, Instruction &instruction) {
  const auto widened = [&](const Value *value) {
    return isHalves(value) ? value->getType()->getWithNewType(builder.getFloatTy())
                           : value->getType();
  };
  Value *result = recreateWith(builder, instruction, widened(&instruction), [&](Value *operand) {
    return builder.CreateFPExt(operand, widened(operand));
  });
  return builder.CreateFPTrunc(result, instruction.getType());
}

Value *convertThroughBits(IRBuilderBase &builder, Instruction &conversion, bool forVulkan) {
  Value *operand = conversion.getOperand(0);
  const bool widens = isHalves(operand);
  Type *type = conversion.getType();
  Type *bits = type->getWithNewType(builder.getInt16Ty());
  Value *rounding = isa<CallInst>(conversion) ? conversion.getOperand(1)
                                              : builder.getInt32(uint32_t(Rounding::NearestEven));
  const auto convert = [&](Value *scalar) {
    if (widens)
      return builder.CreateFPExt(
          forVulkan ? floatOfHalfBits(builder, scalar)
                    : createPure(builder, Primitive::FromHalf, builder.getFloatTy(), scalar),
          type->getScalarType());
    return forVulkan
               ? halfBitsOf(builder, scalar, Rounding(cast<ConstantInt>(rounding)->getZExtValue()))
               : createPure(builder, Primitive::ToHalf, builder.getInt16Ty(), {scalar, rounding});
  };
  if (widens)
    operand = builder.CreateBitCast(operand, bits);
  const auto *vector = dyn_cast<FixedVectorType>(type);
  Value *result = vector ? PoisonValue::get(widens ? type : bits) : convert(operand);
  for (unsigned position = 0; vector && position < vector->getNumElements(); ++position)
    result = builder.CreateInsertElement(
        result, convert(builder.CreateExtractElement(operand, position)), position);
  return builder.CreateBitCast(result, type);
}

void replaceEach(Module &module, bool (*test)(const Instruction &),
                 function_ref<Value *(IRBuilderBase &, Instruction &)> replacement) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (test(instruction)) {
        IRBuilder<> builder(&instruction);
        replaceInstruction(instruction, replacement(builder, instruction));
      }
}

} // namespace

bool computesWithHalf(const Instruction &instruction) {
  const bool computes = builtinOf(instruction) ||
                        isa<UnaryOperator, BinaryOperator, FCmpInst, IntrinsicInst>(instruction) ||
                        (instruction.isCast() && !isa<BitCastInst>(instruction));
  return computes && (isHalves(&instruction) || any_of(instruction.operand_values(), isHalves));
}

void avoidHalfArithmetic(Module &module, const Profile &profile) {
  if (!profile.allows(spv::Capability::Float16))
    replaceEach(module, canWiden, computeInFloats);
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (computesWithHalf(instruction) && !isConversion(instruction))
        return;
  replaceEach(module, isConversion, [&](IRBuilderBase &builder, Instruction &conversion) {
    return convertThroughBits(builder, conversion, profile.isVulkan());
  });
}

} // namespace lanewise::spirv
